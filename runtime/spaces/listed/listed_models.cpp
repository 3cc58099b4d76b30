#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "jrjc/error.h"
#include "runtime/draws/columns.h"
#include "runtime/priors/audit.h"
#include "runtime/spaces/listed/listed_sampler.h"
#include "runtime/spaces/listed/read_exchange.h"
#include "runtime/spaces/map_move.h"
#include "runtime/spaces/plan_search.h"
#include "runtime/spaces/prior_audit.h"
#include "runtime/spaces/spaces.h"
#include "support/digest.h"
#include "support/names.h"
#include "support/threads.h"

namespace jrjc {
namespace {

/// A declared pair of moves, before any model is compiled.
struct Edge {
  std::size_t from = 0;
  std::size_t to = 0;
  /// `add_drop`, `swap`, or the name of a map or of a host's move.
  std::string label;
  std::string where;
  std::variant<const JsonNode*, const HostMove*> definition;
};

std::size_t model_named(const TargetSpec& target, const std::string& name, const std::string& where) {
  const auto found = std::ranges::find(target.models, name, &ModelSpec::name);
  if (found == target.models.end())
    throw InputError(fmt::format("{}: there is no model '{}'", where, printable(name)));
  return static_cast<std::size_t>(found - target.models.begin());
}

Edge read_edge(const TargetSpec& target, const JsonNode& transition) {
  const JsonNode& type = transition.at("type");
  if (target.schema == TargetSpec::Schema::Jdistlib && type.string() != "add_drop") {
    type.refuse(R"(expected "add_drop"; other types need the schema "jrjc.rj/1")");
  }
  if (type.string() != "add_drop" && type.string() != "swap" && type.string() != "map") {
    type.refuse(R"(expected "add_drop", "swap" or "map")");
  }
  const auto end = [&](std::string_view field) {
    return model_named(target, transition.at(field).string(), transition.at(field).where);
  };
  const JsonNode* name = type.string() == "map" ? transition.find("name") : nullptr;
  return {end("from"), end("to"), (name != nullptr ? *name : type).string(), transition.where, &transition};
}

void require_connected(const TargetSpec& target, std::span<const Edge> edges) {
  std::vector<std::size_t> group(target.models.size());
  std::iota(group.begin(), group.end(), 0);
  for (const Edge& edge : edges)
    std::ranges::replace(group, std::size_t{group[edge.from]}, std::size_t{group[edge.to]});
  std::vector<std::string> apart;
  for (std::size_t i = 0; i < group.size(); ++i) {
    if (group[i] != group[0]) apart.push_back(target.models[i].name);
  }
  if (apart.empty()) return;
  throw InputError(fmt::format("{}: the graph of transitions is disconnected: no path leads from {} to {}",
                               target.transitions_where, target.models[0].name, fmt::join(apart, ", ")));
}

std::vector<Edge> read_edges(const TargetSpec& target) {
  std::vector<Edge> edges;
  edges.reserve(target.transitions.size() + target.host_moves.size());
  for (const JsonNode& transition : target.transitions) edges.push_back(read_edge(target, transition));
  for (const HostMove& move : target.host_moves) {
    const std::string where = fmt::format("move '{}'", printable(move.name));
    if (!move.forward || !move.reverse)
      throw InputError(where + ": it needs a forward and a reverse function");
    edges.push_back({model_named(target, move.from, where), model_named(target, move.to, where), move.name,
                     where, &move});
  }
  std::set<std::tuple<std::size_t, std::size_t, std::string>> seen;
  for (const Edge& edge : edges) {
    if (!is_plain_name(edge.label)) throw InputError(edge.where + ": a move's name must be plain text");
    if (edge.from == edge.to) throw InputError(edge.where + R"(: "from" and "to" are the same model)");
    if (!seen.emplace(std::min(edge.from, edge.to), std::max(edge.from, edge.to), edge.label).second) {
      throw InputError(fmt::format("{}: a duplicate: the pair {} and {} already has this transition",
                                   edge.where, target.models[edge.from].name, target.models[edge.to].name));
    }
  }
  if (!edges.empty() || target.schema == TargetSpec::Schema::Jdistlib) require_connected(target, edges);
  return edges;
}

using TransitionMaker = std::function<std::unique_ptr<Transition>()>;

TransitionMaker load_transition(const Edge& edge, const TargetSpec& target, const ListedModels& listed,
                                Space& space) {
  const BoundModel& from = listed.models[edge.from];
  const BoundModel& to = listed.models[edge.to];
  if (const auto* move = std::get_if<const HostMove*>(&edge.definition)) {
    return
        [move = **move, from = from.dimension, to = to.dimension] { return make_transition(move, from, to); };
  }
  const JsonNode& transition = *std::get<const JsonNode*>(edge.definition);
  if (transition.at("type").string() != "map") {
    return
        [exchange = read_exchange(transition, from, to, target.schema)] { return make_transition(exchange); };
  }
  transition.allow_only({"type", "from", "to", "name", "functions", "data", "forward", "reverse"});
  const auto map = compile_map(transition, target, from, to, {}, listed.options, space);
  auto make = [map, where = transition.where] {
    auto made = std::make_unique<MapTransition>(map);
    if (!made->select({}, {})) throw InputError(where + ": the map rejects its data");
    return made;
  };
  make()->validate();
  return make;
}

void load_pairs(std::span<const Edge> edges, const TargetSpec& target, ListedModels& listed, Space& space) {
  std::string description;
  for (const Edge& edge : edges) {
    const std::string& from = listed.models[edge.from].name;
    const std::string& to = listed.models[edge.to].name;
    const bool adds = edge.label == "add_drop";
    const std::string forward = fmt::format("{}->{}/{}", from, to, adds ? "add" : edge.label);
    const std::string reverse =
        adds ? fmt::format("{}->{}/drop", from, to) : fmt::format("{}->{}/{}", to, from, edge.label);
    listed.pairs.push_back(
        {edge.from, edge.to, forward, reverse, load_transition(edge, target, listed, space)});
    const auto* node = std::get_if<const JsonNode*>(&edge.definition);
    description += node != nullptr ? (*node)->compact() : forward;
  }
  if (!edges.empty()) space.fingerprints.push_back({"a transition", sha256(description)});
}

using Holders = std::vector<std::size_t>;

/// Each parameter that some model lacks, and each entry that some of the models with that parameter lack.
void list_candidates(std::span<const BoundModel> models, SpaceRecord& record) {
  std::vector<std::pair<std::string, std::string>> named;
  std::map<std::string, Holders> holders;
  const auto add = [&](const std::string& name, const std::string& parameter, std::size_t model) {
    if (holders[name].empty()) named.emplace_back(name, parameter);
    holders[name].push_back(model);
  };
  for (std::size_t model = 0; model < models.size(); ++model) {
    for (const Variable& parameter : models[model].parameters) {
      if (parameter.size > 0) add(parameter.name, "", model);
      if (parameter.shape.empty()) continue;
      for (const Column& entry : columns_of({&parameter, 1})) add(entry.name, parameter.name, model);
    }
  }
  for (const auto& [name, parameter] : named) {
    if (holders[name].size() == (parameter.empty() ? models.size() : holders[parameter].size())) continue;
    for (const std::size_t model : holders[name])
      record.models[model].candidates.push_back(record.candidates.size());
    record.candidates.push_back(name);
  }
}

/// Puts first the coordinates that the most models share, in the same order for all, so that a jump which
/// keeps the leading whitened coordinates keeps the shared parameters.
std::vector<std::vector<std::size_t>> coordinate_orders(std::span<const BoundModel> models) {
  using Identity = std::pair<std::string, std::size_t>;
  std::vector<std::vector<Identity>> identities;
  std::map<Identity, std::int64_t> sharing;
  for (const BoundModel& model : models) {
    std::vector<Identity>& own = identities.emplace_back(model.dimension);
    for (const Variable& parameter : model.parameters) {
      for (std::size_t i = 0; i < parameter.coordinate_count; ++i) {
        ++sharing[own[parameter.coordinate_offset + i] = {parameter.name, i}];
      }
    }
  }
  std::vector<std::vector<std::size_t>> orders;
  for (const std::vector<Identity>& own : identities) {
    std::vector<std::size_t>& order = orders.emplace_back(own.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return std::pair(-sharing[own[i]], own[i]); });
  }
  return orders;
}

void find_divisors(const TargetSpec& target, ListedModels& listed, Space& space) {
  std::vector<AuditedModel> programs;
  for (const BoundModel& model : listed.models) {
    if (model.program) programs.push_back(audited(model));
  }
  if (programs.empty()) return;
  Audit audit = on_ample_stack([&] { return audit_models(programs, audit_options(listed.options)); });
  record_audit(audit, space);
  if (programs.size() < listed.models.size() && audit.is_up_to_constant) {
    throw InputError(
        fmt::format("{}: the priors of the Stan programs lack a constant, which does not cancel "
                    "against a model of the host\n{}",
                    target.models_where, audit.listing));
  }
  for (std::size_t i = 0, next = 0; i < listed.models.size(); ++i) {
    if (listed.models[i].program) listed.priors[i].divisors = std::move(audit.divisors[next++]);
  }
}

}  // namespace

Space load_listed_models(const TargetSpec& target, const DataSet& data, const SpaceOptions& options) {
  Space space{.record = {.kind = SpaceKind::Listed}};
  const auto listed = std::make_shared<ListedModels>(ListedModels{.options = options});
  const std::vector<double> priors = model_priors(target);
  for (const double prior : priors) listed->priors.push_back({std::log(prior)});
  const std::vector<Edge> edges = read_edges(target);
  listed->models = bind_models(target, data, options, true, space);
  listed->orders = coordinate_orders(listed->models);
  load_pairs(edges, target, *listed, space);
  if (!options.as_written) find_divisors(target, *listed, space);

  const std::size_t count = listed->models.size();
  for (std::size_t i = 0; i < count; ++i) {
    space.record.models.push_back(
        {static_cast<std::int64_t>(i), listed->models[i].name, priors[i], {}, listed->priors[i].divisors});
  }
  if (target.grid_values.empty()) {
    list_candidates(listed->models, space.record);
  } else {
    space.record.is_grid = true;
    space.record.candidates = target.grid_values;
    for (std::size_t i = 0; i < count; ++i) space.record.models[i].candidates = target.models[i].grid_values;
  }
  for (const BoundModel& model : listed->models)
    listed->searches.push_back(SearchPlanner(model, options, true).plan());
  // Declared moves are fitted to a covariance of all coordinates, which only a pilot run gives.
  for (const BoundModel& model : listed->models) {
    listed->latent_fits.push_back(listed->pairs.empty()
                                      ? share_latent_fit(model, options, listed->latent_fits.size())
                                      : SharedLatentFit());
  }
  space.fingerprints.push_back({"a prior probability", sha256(fmt::format("{}", fmt::join(priors, " ")))});
  space.fingerprints.push_back(
      {"the adaptation of moves", fmt::format("--target-jump-accept {} --adapt-move-weights {}",
                                              options.target_jump_accept, options.adapt_move_weights)});
  space.validation.headline = fmt::format("Validated RJ model space: {} models, {} directed moves{}", count,
                                          edges.empty() ? count * (count - 1) : 2 * edges.size(),
                                          edges.empty() ? " (automatic)" : "");
  space.make_sampler = [listed](int chain) { return make_listed_sampler(listed, chain); };
  space.model = [listed](const ModelKey& key) { return whole_model({listed, &listed->models[key[0]]}); };
  space.integrand = [listed](std::size_t i) {
    const BoundModel& model = listed->models[i];
    return Integrand{
        listed->priors[i], model.kernel, [model = model.model] { return model->make_evaluator(); },
        model.model->program_fingerprint() + model.model->data_fingerprint(), listed->searches[i]};
  };
  return space;
}

}  // namespace jrjc

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "jrjc/error.h"
#include "runtime/draws/columns.h"
#include "runtime/spaces/count/count_family.h"
#include "runtime/spaces/plan_search.h"
#include "support/categorical.h"
#include "support/names.h"

namespace jrjc::family {
namespace {

constexpr std::int64_t largest_size = 10'000;
/// A map is tried between this many sizes and their next.
constexpr std::size_t validated_sizes = 4;
constexpr std::size_t most_piloted_sizes = 64;
/// The dimension of the largest size.
constexpr std::size_t largest_searched_mixture = 16;

std::size_t read_size(const JsonNode& node, std::int64_t least) {
  if (node.integer() < least || node.integer() > largest_size)
    node.refuse(fmt::format("expected a size from {} to {}, found {}", least, largest_size, node.integer()));
  return static_cast<std::size_t>(node.integer());
}

double positive_log(const JsonNode& node, std::string_view advice = "") {
  if (!(node.number() > 0)) node.refuse(fmt::format("expected a positive number{}", advice));
  return std::log(node.number());
}

std::vector<ModelPrior> read_priors(const JsonNode& prior, std::size_t least, std::size_t most) {
  std::vector<double> logs(most + 1 - least);
  const JsonNode& type = prior.at("type");
  if (type.string() == "uniform") {
    prior.allow_only({"type"});
  } else if (type.string() == "poisson") {
    prior.allow_only({"type", "rate"});
    for (std::size_t i = 1; i < logs.size(); ++i)
      logs[i] = logs[i - 1] + positive_log(prior.at("rate")) - std::log(static_cast<double>(least + i));
  } else if (type.string() == "table") {
    prior.allow_only({"type", "probabilities"});
    const JsonNode& table = prior.at("probabilities");
    if (table.elements().size() != logs.size()) {
      table.refuse(fmt::format("expected {} probabilities, one for each size from {} to {}; found {}",
                               logs.size(), least, most, table.children.size()));
    }
    for (std::size_t i = 0; i < logs.size(); ++i)
      logs[i] = positive_log(table.children[i], R"(; "min" and "max" leave sizes out)");
  } else {
    type.refuse(R"(expected "uniform", "poisson" or "table")");
  }
  const double log_total = log_sum_exp(logs);
  std::vector<ModelPrior> priors;
  for (const double log : logs) priors.push_back({log - log_total});
  return priors;
}

GrowingAxes find_growing_axes(std::span<const Block> smaller, std::span<const Block> larger) {
  GrowingAxes growing(larger.size());
  for (std::size_t parameter = 0; parameter < larger.size(); ++parameter) {
    for (std::size_t axis = 0; axis < larger[parameter].axes.size(); ++axis) {
      if (smaller[parameter].axes[axis] != larger[parameter].axes[axis]) growing[parameter].push_back(axis);
    }
  }
  return growing;
}

/// By the last two entries, since the first is the likeliest to have a part of its own.
bool labels_switch(const CountFamily& family, Sizes::Entry& member, Random& random) {
  if (!member.is_sortable || member.entries < 2) return false;
  for (int trial = 0; trial < 3; ++trial) {
    State state = start_of(*member.evaluator, family.bound.kernel, {}, random);
    exchange_entries(member.blocks, family.growing, member.entries - 2, member.entries - 1, state.point);
    const double change = member.evaluator->log_density(state.point) - state.log_density;
    if (!(std::abs(change) <= 1e-11 * (1 + std::abs(state.log_density)))) return false;
  }
  return true;
}

void classify(CountFamily& family, Random& random) {
  Sizes sizes(family);
  Sizes::Entry& member = sizes[std::min(family.least + 3, family.most)];
  family.labels_switch = labels_switch(family, member, random);
  bool has_weights = false;
  bool has_order = false;
  bool has_steps = false;
  for (std::size_t parameter = 0; const Block& block : member.blocks) {
    for (const std::size_t axis : family.growing[parameter++]) {
      const Entries kind = block.kind(axis);
      has_weights = has_weights || kind == Entries::Weights;
      has_order = has_order || kind == Entries::Ascending || kind == Entries::AscendingLogs;
      has_steps = has_steps || (block.size > 0 && member.evaluator->may_have_steps(block.offset));
    }
  }
  family.is_rough = family.labels_switch || has_weights || has_order || has_steps;
  family.is_ordered_mixture = has_weights && has_order;
  for (std::size_t parameter = 0; const Variable& variable : family.bound.parameters) {
    const Shape shape =
        family.bound.shape.parameters.at(variable.name.substr(0, variable.name.find('.'))).shape;
    family.is_spiky |= !family.growing[parameter++].empty() && shape == Shape::Spiky && !has_weights;
  }
}

/// Splits and merges move well among mixtures and change points. Unless such a family is small, a search of
/// each size would take far longer than they do.
void plan_searches(CountFamily& family, const SearchPlanner& planner) {
  const bool is_left_to_splits = family.is_rough && !family.is_spiky &&
                                 family.bound.shape.worst() >= Shape::Rugged &&
                                 Sizes(family)[family.most].evaluator->dimension() > largest_searched_mixture;
  for (std::size_t size = family.least; size <= family.most && family.searches.size() < most_piloted_sizes;
       ++size) {
    Sizes sizes(family);
    const bool is_easy = has_few_modes(family, sizes[size]);
    if (is_left_to_splits && (!is_easy || sizes[size].entries > (family.is_ordered_mixture ? 1U : 2U))) break;
    SearchHandle search = planner.plan(family.member(size));
    if (!is_easy && search.may_have_unsought_modes()) break;
    family.searches.push_back(std::move(search));
  }
}

void load_map(const JsonNode& transition, const Request& request, CountFamily& family, Space& space) {
  transition.allow_only({"type", "name", "functions", "data", "forward", "reverse"});
  if (transition.at("type").string() != "map") transition.at("type").refuse(R"(expected "map")");
  const JsonNode* name = transition.find("name");
  const std::string label = name != nullptr ? name->string() : "map";
  if (!is_plain_name(label) || std::ranges::count(family.maps, label, &CountFamily::DeclaredMap::name) > 0)
    transition.refuse("each map needs a name of its own, in plain text");
  family.maps.push_back({label, compile_map(transition, request.target, family.bound, family.bound,
                                            family.member_variables, request.options, space)});
  for (std::size_t size = family.least; size < std::min(family.most, family.least + validated_sizes);
       ++size) {
    MapTransition map(family.maps.back().compiled);
    try {
      if (!map.select(family.member(size), family.member(size + 1)))
        transition.refuse("the map rejects these sizes");
      map.validate();
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}\n  (between {} and {})", error.what(), family.name(size), family.name(size + 1)));
    }
  }
}

void read_transitions(const Request& request, CountFamily& family, Space& space) {
  if (const JsonNode* transitions = request.manifest.find("transitions")) {
    for (const JsonNode& transition : transitions->elements()) load_map(transition, request, family, space);
  }
  const JsonNode* automatic = request.manifest.find("automatic_jumps");
  if (automatic == nullptr) return;
  if (automatic->kind != JsonNode::Kind::Boolean) automatic->refuse("expected true or false");
  family.automatic_jumps = automatic->text == "true";
  if (!family.automatic_jumps && family.maps.empty())
    automatic->refuse(R"(then "transitions" must give a map)");
}

void find_divisors(CountFamily& family, Space& space) {
  std::vector<Member> members;
  for (std::size_t size = family.least; size <= family.most; ++size) members.push_back(family.member(size));
  Audit audit = audit_members(family, std::move(members), space);
  for (std::size_t i = 0; i < family.priors.size(); ++i)
    family.priors[i].divisors = std::move(audit.divisors[i]);
}

void describe_space(const CountFamily& family, Space& space) {
  SpaceRecord& record = space.record;
  record.kind = SpaceKind::Count;
  record.size_prior.resize(family.least);
  for (std::size_t size = family.least; size <= family.most; ++size) {
    const ModelPrior& prior = family.priors[size - family.least];
    record.models.push_back({static_cast<std::int64_t>(size - family.least),
                             family.name(size),
                             record.size_prior.emplace_back(std::exp(prior.log_probability)),
                             {},
                             prior.divisors});
  }
  space.validation.headline = fmt::format("Validated count family: {} from {} to {}",
                                          family.member_variables[0], family.least, family.most);
  if (!family.labels_switch) return;
  record.warnings.push_back(
      {"Labels switch: the model is the same when its components are put in another order. The probabilities "
       "of the sizes allow for that. Summaries of single components mix them all."});
}

}  // namespace

Sizes::Entry& Sizes::operator[](std::size_t size) {
  if (const auto found = entries_.find(size); found != entries_.end()) return found->second;
  Entry entry{family_->bound.model->make_evaluator()};
  if (!entry.evaluator->select(family_->member(size))) {
    throw InputError(fmt::format("{}\n  (for {}, which \"min\" and \"max\" allow)",
                                 entry.evaluator->last_rejection(), family_->name(size)));
  }
  entry.blocks = blocks_of(*entry.evaluator);
  entry.layout = std::make_shared<DrawLayout>(DrawLayout{static_cast<std::int64_t>(size - family_->least),
                                                         family_->name(size),
                                                         columns_of(entry.evaluator->variables()),
                                                         {size}});
  std::optional<std::size_t> first;
  for (std::size_t parameter = 0; parameter < family_->growing.size(); ++parameter) {
    const Block& block = entry.blocks[parameter];
    for (const std::size_t axis : family_->growing[parameter]) {
      const Entries kind = block.kind(axis);
      if (!first) first = block.entries(axis);
      entry.entries = std::max(entry.entries, block.entries(axis));
      entry.is_sortable = entry.is_sortable && block.entries(axis) == first &&
                          (kind == Entries::Plain || kind == Entries::Weights || kind == Entries::Centred);
    }
  }
  return entries_[size] = std::move(entry);
}

bool has_few_modes(const CountFamily& family, const Sizes::Entry& member) {
  std::size_t stepped = 0;
  for (std::size_t parameter = 0; const Block& block : member.blocks) {
    if (!family.growing[parameter++].empty() && block.size > 0 &&
        member.evaluator->may_have_steps(block.offset))
      stepped += block.size;
  }
  return stepped <= 1 && !(family.labels_switch && member.entries > 1);
}

Space load_count_family(const Request& request) {
  const JsonNode& manifest = request.manifest;
  manifest.allow_only({"type", "script", "size", "min", "max", "prior", "transitions", "automatic_jumps"});
  const std::size_t least = read_size(manifest.at("min"), 0);
  const std::size_t most = read_size(manifest.at("max"), manifest.at("min").integer() + 1);
  std::vector<ModelPrior> priors = read_priors(manifest.at("prior"), least, most);
  Space space;
  const auto family = std::make_shared<CountFamily>(
      CountFamily{compile_family(request, false, space), least, most, std::move(priors)});

  Sizes sizes(*family);
  for (const std::size_t size : checked_sizes(least, most)) static_cast<void>(Sizes(*family)[size]);
  Sizes::Entry& smaller = sizes[std::min(least + 1, most - 1)];
  Sizes::Entry& larger = sizes[std::min(least + 3, most)];
  family->bound.parameters = parameters_of(*larger.evaluator);
  family->growing = find_growing_axes(smaller.blocks, larger.blocks);
  check_init(request.options.init, smaller.evaluator->variables(), larger.evaluator->variables());

  Random random(0, 0, 1);
  for (std::size_t size = least; size <= std::min(least + 3, most); ++size)
    start_of(*sizes[size].evaluator, family->bound.kernel, request.options.init, random);
  if (!request.options.as_written) find_divisors(*family, space);
  classify(*family, random);
  const SearchPlanner planner(family->bound, family->options, true, family->member_variables);
  plan_searches(*family, planner);
  read_transitions(request, *family, space);
  describe_space(*family, space);
  space.make_sampler = [family](int chain) { return make_count_sampler(family, chain); };
  space.model = [family](const ModelKey& key) {
    return SpaceModel{{family, &family->bound},
                      family->member(key[0]),
                      [family, size = key[0]](const Evaluator&) { return Sizes(*family)[size].layout; }};
  };
  space.integrand = [family, planner](std::size_t model) {
    const std::size_t size = family->least + model;
    const Model& compiled = *family->bound.model;
    const SearchHandle search = planner.plan(family->member(size));
    const bool is_hopeless =
        search.may_have_unsought_modes() && !has_few_modes(*family, Sizes(*family)[size]);
    return Integrand{family->priors[model],
                     family->bound.kernel,
                     [family, size] { return std::move(Sizes(*family)[size].evaluator); },
                     compiled.program_fingerprint() + compiled.data_fingerprint() + family->name(size),
                     search,
                     family->is_rough,
                     is_hopeless ? "it has many modes, and too many parameters to search" : ""};
  };
  return space;
}

}  // namespace jrjc::family

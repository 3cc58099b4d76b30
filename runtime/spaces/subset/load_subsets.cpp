#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/spaces/subset/candidate_labels.h"
#include "runtime/spaces/subset/subset_divisors.h"
#include "runtime/spaces/subset/subset_family.h"
#include "support/names.h"

namespace jrjc::family {
namespace {

/// With no more free candidates than this, the summary lists every member with its prior.
constexpr std::size_t most_listed_candidates = 6;
/// Of the free candidates, in the members among which two neighbours are looked for.
constexpr std::size_t largest_tried_size = 64;

/// The forced candidates and then the free ones, each after those that it requires. Whatever part of this
/// starts at the front and passes the forced ones is allowed.
std::vector<Candidate> entry_order(const SubsetPrior& prior) {
  std::vector<Candidate> order = prior.always;
  std::vector<std::size_t> waiting;
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    if (waiting.emplace_back(prior.parents[candidate].size()) == 0 && prior.is_free(candidate))
      order.push_back(candidate);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const Candidate child : prior.children[order[i]]) {
      if (--waiting[child] == 0 && prior.is_free(child)) order.push_back(child);
    }
  }
  return order;
}

bool select_first(std::span<const Candidate> order, std::size_t size, Subset& subset) {
  subset.chosen.assign(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(size));
  std::ranges::sort(subset.chosen);
  return subset.select();
}

/// The size that the program accepts, if there is just one. No flip could cross a gap between two.
std::optional<std::size_t> only_size(std::span<const Candidate> order, const SubsetPrior& prior,
                                     Subset& subset) {
  std::vector<std::size_t> accepted;
  for (std::size_t size = prior.min_size;
       size <= std::min(prior.max_size, prior.min_size + largest_tried_size); ++size) {
    if (select_first(order, size, subset)) accepted.push_back(size);
  }
  if (accepted.size() != 1 || accepted.front() == prior.always.size()) return std::nullopt;
  return accepted.front();
}

/// The one axis that has as many entries as `larger` has candidates, and `growth` more than in `smaller`.
template <class Length>
std::optional<std::size_t> candidate_axis(const std::vector<Length>& smaller,
                                          const std::vector<Length>& larger, std::size_t larger_size,
                                          std::size_t growth) {
  std::optional<std::size_t> found;
  for (std::size_t axis = 0; axis < larger.size(); ++axis) {
    std::vector<Length> expected = larger;
    expected[axis] -= static_cast<Length>(growth);
    if (static_cast<std::size_t>(larger[axis]) != larger_size || expected != smaller) continue;
    if (found) return std::nullopt;
    found = axis;
  }
  return found;
}

void read_candidate_axes(const JsonNode& per_candidate, const Subset& smaller, const Subset& larger,
                         SubsetFamily& family) {
  const std::vector<Variable>& before = smaller.evaluator->variables();
  const std::vector<Variable>& after = larger.evaluator->variables();
  family.candidate_axes.resize(after.size());
  for (const JsonNode& name : per_candidate.elements()) {
    const auto i =
        static_cast<std::size_t>(std::ranges::find(after, name.string(), &Variable::name) - after.begin());
    if (i == after.size())
      name.refuse(fmt::format("the program has no parameter '{}'", printable(name.text)));
    family.candidate_axes[i] = candidate_axis(before[i].shape, after[i].shape, larger.entries(),
                                              larger.entries() - smaller.entries());
    if (family.candidate_axes[i]) continue;
    name.refuse(fmt::format("'{}' ({}) must have exactly one dimension of the size {}", name.text,
                            after[i].location, family.member_variables[0]));
  }
  for (std::size_t i = 0; i < family.bound.parameters.size(); ++i) {
    if (family.candidate_axes[i] || before[i].shape == after[i].shape) continue;
    per_candidate.refuse(
        fmt::format("the size of the parameter '{}' ({}) depends on the member, so it must be "
                    "listed here, with one entry for each candidate",
                    after[i].name, after[i].location));
  }
}

void place_coordinates(Subset& larger, SubsetFamily& family) {
  const std::size_t size = larger.entries();
  std::vector<double> draw(larger.evaluator->draw_size());
  std::ranges::fill(larger.state.point, 0);
  larger.evaluator->write_draw(larger.state.point, nullptr, draw);
  for (std::size_t i = 0; const Variable& parameter : family.bound.parameters) {
    Place place{.base = family.shared.size(),
                .per_size = family.slots.size(),
                .is_constrained = parameter.is_constrained,
                .may_have_steps = parameter.coordinate_count > 0 &&
                                  larger.evaluator->may_have_steps(parameter.coordinate_offset)};
    const std::optional<std::size_t> declared = family.candidate_axes[i++];
    if (!declared) {
      for (std::size_t k = 0; k < parameter.coordinate_count; ++k, ++place.base)
        family.shared.push_back(place);
      continue;
    }
    const auto [axes, plain_axes] = arrangement_of(parameter);
    std::size_t axis = *declared;
    if (parameter.type == "matrix" && axis + 2 >= axes.size()) axis = 2 * axes.size() - 3 - axis;
    if (axis >= plain_axes) {
      throw InputError(fmt::format(
          "{}: the entries of '{}' are tied to each other by its type, so one cannot come or go with a "
          "candidate; declare a vector or an array, and transform it",
          parameter.location, parameter.name));
    }
    place.per_rank = std::accumulate(axes.begin() + static_cast<std::ptrdiff_t>(axis) + 1, axes.end(),
                                     std::size_t{1}, std::multiplies());
    for (std::size_t k = 0; k < parameter.coordinate_count / size; ++k) {
      Place& slot = family.slots.emplace_back(place);
      slot.base += k % place.per_rank;
      slot.per_size += k - k % place.per_rank;
    }
    if (parameter.size > 0 && draw[parameter.offset] == 0) family.vanishes_at_zero = true;
  }
}

/// Whether the program runs, whatever it then says, for a member that the prior does not allow.
bool runs(const SubsetPrior& prior, std::vector<Candidate> order, std::size_t size, Subset& subset) {
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    if (prior.is_barred[candidate] != 0) order.push_back(candidate);
  }
  try {
    if (!select_first(order, size, subset)) return false;
    subset.evaluator->log_density(subset.state.point);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// A count of candidates or a position that is too high shows at the last one.
void check_last_candidate(const Request& request, const SubsetFamily& family, Subset& subset) {
  const SubsetPrior& prior = family.prior;
  const auto entry =
      static_cast<std::size_t>(std::ranges::max_element(prior.positions) - prior.positions.begin());
  const auto last = static_cast<Candidate>(std::ranges::upper_bound(prior.first_entry, entry) -
                                           prior.first_entry.begin() - 1);
  subset.chosen = family.fallback;
  if (std::ranges::count(subset.chosen, last) > 0) return;
  subset.chosen.back() = last;
  std::ranges::sort(subset.chosen);
  if (subset.select()) {
    subset.evaluator->log_density(subset.state.point);
  } else if (family.prior.allows(subset.chosen)) {
    request.options.note(fmt::format("note: the program rejects the member {}, so its probability is 0: {}",
                                     subset_name(family.prior, subset.chosen),
                                     subset.evaluator->last_rejection()));
  }
}

SubsetRecord record_of(const SubsetPrior& prior) {
  SubsetRecord record{.by_size = prior.by_size, .log_odds = prior.log_odds};
  record.by_size.resize(prior.size_probabilities.size());
  std::set<double> odds;
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    if (prior.is_free(candidate)) odds.insert(prior.log_odds[candidate]);
  }
  if (odds.size() == 1) {
    record.log_odds.clear();
    for (std::size_t size = prior.always.size(); size < record.by_size.size(); ++size)
      record.by_size[size] += static_cast<double>(size - prior.always.size()) * *odds.begin();
  }
  if (!prior.has_requirements()) return record;
  record.parents = prior.parents;
  record.matched_log_odds = prior.matched_log_odds;
  record.min_size = prior.min_size;
  record.max_size = prior.max_size;
  return record;
}

void describe_space(const SubsetPrior& prior, Space& space) {
  SpaceRecord& record = space.record;
  record.kind = SpaceKind::Subset;
  record.candidates = prior.names;
  record.size_prior = prior.size_probabilities;
  record.inclusion_prior = prior.inclusion_probabilities;
  record.subsets = record_of(prior);
  if (prior.inclusion_probabilities.empty()) {
    record.warnings.push_back(
        {"The prior probabilities of inclusion are not known, and so neither are the Bayes factors over all "
         "models: the allowed subsets are too many to sum."});
  }
  const auto free = static_cast<std::size_t>(std::ranges::count(prior.is_barred, 0)) - prior.always.size();
  space.validation.headline =
      fmt::format("Validated subset family: {} candidate{}, sizes {} to {}", prior.candidates(),
                  prior.candidates() == 1 ? "" : "s", prior.min_size, prior.max_size);
  for (std::size_t mask = 0; free <= most_listed_candidates && mask >> free == 0; ++mask) {
    std::vector<Candidate> chosen;
    for (Candidate candidate = 0, bit = 0; candidate < prior.candidates(); ++candidate) {
      if (prior.is_forced[candidate] != 0 || (prior.is_free(candidate) && (mask >> bit++ & 1U) != 0))
        chosen.push_back(candidate);
    }
    if (!prior.allows(chosen)) continue;
    record.models.push_back({subset_id(prior, chosen), subset_name(prior, chosen),
                             std::exp(prior.log_probability(chosen)), chosen});
  }
}

/// The search covers a coefficient for each iteration of warm-up. Its memory grows with their square.
void limit_search(SubsetFamily& family, SpaceRecord& record) {
  constexpr std::int64_t least_searched = 1000;
  constexpr std::int64_t most_searched = 4000;
  const std::int64_t terms = std::ssize(family.prior.positions) * std::ssize(family.slots);
  family.is_searched_whole = terms <= std::clamp(family.options.warmup, least_searched, most_searched);
  if (family.is_searched_whole) return;
  record.warnings.push_back(
      {fmt::format("Of these {} coefficients, only the most promising were searched for sets that matter "
                   "only together, as a "
                   "total and its parts may. {}",
                   terms,
                   terms <= most_searched ? fmt::format("--warmup {} searches them all.", terms)
                                          : "Offer any such contrast as a candidate.")});
}

/// The prior that is in effect is cut to the members that the program accepts. That is known if they are
/// listed.
void leave_out_rejected(Subset& subset, bool rejects_a_size, SpaceRecord& record) {
  if (record.models.empty() && rejects_a_size) {
    record.warnings.push_back(
        {"The program rejects some members, which the prior probabilities and the inclusion Bayes factors "
         R"(do not allow for. Leave them out with "max_size", "always" or "requires".)"});
  }
  const auto is_rejected = [&](const ModelRecord& model) {
    subset.chosen = model.candidates;
    return !subset.select();
  };
  if (std::erase_if(record.models, is_rejected) == 0) return;
  std::ranges::fill(record.size_prior, 0);
  std::ranges::fill(record.inclusion_prior, 0);
  double total = 0;
  for (const ModelRecord& model : record.models) {
    total += model.prior;
    record.size_prior[model.candidates.size()] += model.prior;
    for (const Candidate candidate : model.candidates) record.inclusion_prior[candidate] += model.prior;
  }
  for (ModelRecord& model : record.models) model.prior /= total;
  for (double& prior : record.size_prior) prior /= total;
  for (double& prior : record.inclusion_prior) prior /= total;
  for (double& log_prior : record.subsets.by_size) log_prior -= std::log(total);
}

/// What `divide_out` has taken from the log prior of a listed member.
std::vector<Divisor> divisors_of(const SpaceRecord& record, const ModelRecord& model,
                                 const SubsetPrior& model_prior, const SubsetPrior& prior) {
  if (record.divisors.empty()) return {};
  const auto error_at = [](std::span<const double> errors, std::size_t i) {
    return i < errors.size() ? errors[i] : 0;
  };
  double error = error_at(record.size_divisor_errors, model.candidates.size());
  for (const Candidate candidate : model.candidates)
    error += error_at(record.candidate_divisor_errors, candidate);
  const double log_divisor =
      model_prior.log_probability(model.candidates) - prior.log_probability(model.candidates);
  return {{{log_divisor, error}, "the mass of its density without the data"}};
}

Integrand integrand_of(const std::shared_ptr<const SubsetFamily>& family, const ModelRecord& model) {
  const auto make_evaluator = [family, chosen = model.candidates] {
    Subset subset(*family);
    subset.chosen = chosen;
    subset.select();
    return std::move(subset.evaluator);
  };
  const Model& compiled = *family->bound.model;
  Member member;
  return {.prior = {std::log(model.prior), model.divisors},
          .kernel = family->bound.kernel,
          .make_evaluator = make_evaluator,
          .identity = fmt::format("{}{}{}", compiled.program_fingerprint(), compiled.data_fingerprint(),
                                  fmt::join(family->write_member(model.candidates, member), ","))};
}

}  // namespace

Space load_subset_family(const Request& request) {
  const JsonNode& manifest = request.manifest;
  manifest.allow_only({"type", "script", "candidates", "size", "indices", "per_candidate", "prior",
                       "max_size", "always", "requires"});
  const JsonNode& per_candidate = manifest.at("per_candidate");
  SubsetPrior read = read_subset_prior(manifest);
  Space space;
  const auto family =
      std::make_shared<SubsetFamily>(SubsetFamily{compile_family(request, true, space), std::move(read)});
  const SubsetPrior& prior = family->prior;
  check_candidate_labels(prior, family->member_variables[1], request.program->tree(), request.data);
  const std::vector<Candidate> order = entry_order(prior);

  Subset smaller(*family);
  Subset larger(*family);
  std::optional<std::size_t> step;
  bool rejects_a_size = false;
  const std::size_t least = prior.min_size;
  for (const std::size_t size : checked_sizes(least, std::min(prior.max_size, least + largest_tried_size))) {
    if (!select_first(order, size, larger)) {
      rejects_a_size = true;
      if (size == least) {
        request.options.note(
            fmt::format("note: the program rejects the member {}, so its probability is 0: {}",
                        subset_name(prior, larger.chosen), larger.evaluator->last_rejection()));
      }
      continue;
    }
    if (step.value_or(0) < 2 && size > prior.always.size() && select_first(order, size - 1, smaller))
      step = size;
  }
  const std::size_t growth = step ? 1 : 0;
  if (!step) step = only_size(order, prior, smaller);
  if (!step)
    manifest.refuse("the program accepts no two neighbouring sizes: " + larger.evaluator->last_rejection());
  select_first(order, *step - growth, smaller);
  select_first(order, *step, larger);
  family->fallback = larger.chosen;
  family->bound.parameters = parameters_of(*larger.evaluator);
  read_candidate_axes(per_candidate, smaller, larger, *family);
  place_coordinates(larger, *family);
  check_init(request.options.init, smaller.evaluator->variables(), larger.evaluator->variables());

  Random random(request.options.compilation.seed, 0, 1);
  start_of(*larger.evaluator, family->bound.kernel, request.options.init, random);
  check_last_candidate(request, *family, larger);
  family->largest_runnable = std::min(prior.candidates(), prior.max_size + 2);
  if (family->largest_runnable > prior.max_size && !runs(prior, order, family->largest_runnable, larger))
    family->largest_runnable = prior.max_size;

  describe_space(prior, space);
  limit_search(*family, space.record);
  leave_out_rejected(larger, rejects_a_size, space.record);
  const SubsetPrior model_prior = space.record.models.empty() ? SubsetPrior() : prior;
  if (!request.options.as_written) divide_out(manifest, order, *family, space);
  space.make_sampler = [family](int /*chain*/) { return make_subset_sampler(family); };
  space.model = [family](const ModelKey& key) {
    SpaceModel model{{family, &family->bound}, {}, [family, key](const Evaluator& evaluator) {
                       return subset_layout(*family, key, evaluator);
                     }};
    family->write_member(key, model.member);
    return model;
  };
  if (space.record.models.empty()) return space;
  std::vector<ModelRecord> members = space.record.models;
  for (ModelRecord& member : members) member.divisors = divisors_of(space.record, member, model_prior, prior);
  space.integrand = [family, members](std::size_t i) { return integrand_of(family, members[i]); };
  return space;
}

}  // namespace jrjc::family

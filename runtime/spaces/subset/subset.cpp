#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "jrjc/error.h"
#include "runtime/draws/columns.h"
#include "runtime/spaces/subset/subset_family.h"

namespace jrjc::family {
namespace {

/// In the order of the member's indices.
std::vector<std::string> entry_names(const SubsetPrior& prior, std::span<const Candidate> chosen) {
  std::vector<std::pair<std::size_t, std::string>> placed;
  for (const Candidate candidate : chosen) {
    for (std::size_t entry = 0; const std::size_t position : prior.positions_of(candidate))
      placed.emplace_back(position, prior.entry_name(candidate, entry++));
  }
  std::ranges::sort(placed);
  std::vector<std::string> names;
  for (auto& entry : placed) names.push_back(std::move(entry.second));
  return names;
}

void append_candidate_columns(const Variable& variable, std::size_t candidate_axis,
                              std::span<const std::string> entries, DrawLayout& layout) {
  if (variable.shape[candidate_axis] != std::ssize(entries)) {
    throw InputError(fmt::format("{}: '{}' has {} entries for the member {}, not one for each candidate",
                                 variable.location, variable.name, variable.shape[candidate_axis],
                                 layout.model_name));
  }
  for (std::size_t element = 0; element < variable.size; ++element) {
    std::string name = variable.name;
    for (std::size_t axis = 0, rest = element; axis < variable.shape.size(); ++axis) {
      const auto length = static_cast<std::size_t>(variable.shape[axis]);
      name += axis == 0 ? '[' : ',';
      name += axis == candidate_axis ? entries[rest % length] : std::to_string(rest % length + 1);
      rest /= length;
    }
    layout.columns.push_back({name + ']', value_kind(variable.kind)});
  }
}

}  // namespace

const std::vector<std::int64_t>& SubsetFamily::write_member(std::span<const Candidate> chosen,
                                                            Member& member) const {
  std::vector<std::int64_t>& indices = member[member_variables[1]];
  indices.clear();
  for (const Candidate candidate : chosen) {
    for (const std::size_t position : prior.positions_of(candidate))
      indices.push_back(static_cast<std::int64_t>(position) + 1);
  }
  if (prior.is_grouped) std::ranges::sort(indices);
  member[member_variables[0]].assign(1, std::ssize(indices));
  return indices;
}

Subset::Subset(const SubsetFamily& family)
    : evaluator(family.bound.model->make_evaluator()), family_(&family) {}

bool Subset::select() {
  arrange();
  if (!evaluator->select(member_)) return false;
  // The places are not yet known while the family is being loaded.
  if (!family_->candidate_axes.empty() && evaluator->dimension() != family_->dimension(entries())) {
    throw InputError(
        fmt::format("{}: the member {} has {} unconstrained coordinates, not {}: every candidate must bring "
                    "the same number",
                    family_->bound.parameters.front().location, subset_name(family_->prior, chosen),
                    evaluator->dimension(), family_->dimension(entries())));
  }
  state.point.resize(evaluator->dimension());
  state.has_gradient = false;
  return true;
}

void Subset::copy_point(const Subset& other) {
  std::ranges::fill(state.point, 0);
  for (std::size_t i = 0; i < family_->shared.size(); ++i)
    state.point[shared_at(i)] = other.state.point[other.shared_at(i)];
  for (const Candidate candidate : other.chosen) {
    if (!std::ranges::binary_search(chosen, candidate)) continue;
    for (std::size_t slot = 0; slot < family_->width(candidate); ++slot)
      state.point[slot_at(candidate, slot)] = other.state.point[other.slot_at(candidate, slot)];
  }
}

std::size_t Subset::slot_at(Candidate candidate, std::size_t slot) const {
  const std::size_t per_entry = family_->slots.size();
  const std::size_t entry = slot < per_entry ? 0 : slot / per_entry;
  const auto index = static_cast<std::int64_t>(family_->prior.positions_of(candidate)[entry]) + 1;
  const auto rank = static_cast<std::size_t>(std::ranges::lower_bound(indices_, index) - indices_.begin());
  return family_->slots[slot - entry * per_entry].at(entries(), rank);
}

std::int64_t subset_id(const SubsetPrior& prior, std::span<const Candidate> chosen) {
  const bool masked = prior.candidates() <= most_masked_candidates;
  std::uint64_t id = 0;
  for (const Candidate candidate : chosen) {
    id =
        masked ? id | std::uint64_t{1} << candidate : (id ^ id >> 29U ^ (candidate + 1)) * 0x9e3779b97f4a7c15;
  }
  // A double holds 53 bits, so a hash survives being read as one.
  return static_cast<std::int64_t>(masked ? id : id >> 11U);
}

std::string subset_name(const SubsetPrior& prior, std::span<const Candidate> chosen) {
  std::string name;
  for (const Candidate candidate : chosen)
    name.append(name.empty() ? "" : "+").append(prior.names[candidate]);
  return chosen.empty() ? "(none)" : name;
}

std::shared_ptr<const DrawLayout> subset_layout(const SubsetFamily& family, std::span<const Candidate> chosen,
                                                const Evaluator& evaluator) {
  DrawLayout layout{subset_id(family.prior, chosen), subset_name(family.prior, chosen)};
  layout.key.assign(chosen.begin(), chosen.end());
  const std::vector<std::string> entries = entry_names(family.prior, chosen);
  for (std::size_t i = 0; const Variable& variable : evaluator.variables()) {
    if (const std::optional<std::size_t> axis = family.candidate_axes[i++]) {
      append_candidate_columns(variable, *axis, entries, layout);
    } else {
      append_columns(variable.name, variable.shape, value_kind(variable.kind), layout.columns);
    }
  }
  return std::make_shared<const DrawLayout>(std::move(layout));
}

}  // namespace jrjc::family

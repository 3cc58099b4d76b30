// The tables of quantities with their 95% intervals.

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/summary/figures.h"
#include "runtime/summary/tables.h"

namespace jrjc {
namespace {

using Quantities = std::vector<const QuantitySummary*>;

/// The variables that the models differ in. A subset family's have an entry that some draws lack, or one that
/// is named for a candidate.
std::set<std::string_view> selected_variables(const RunSummary& summary) {
  std::set<std::string_view> candidates;
  for (const InclusionSummary& entry : summary.inclusion) candidates.insert(entry.candidate);
  std::set<std::string_view> variables;
  for (const QuantitySummary& quantity : summary.quantities) {
    const std::string_view name = quantity.name;
    const std::string_view variable = variable_of(name);
    const std::string_view index =
        name.substr(std::min(variable.size() + 1, name.size()), name.size() - variable.size() - 2);
    const bool is_named =
        summary.kind == SpaceKind::Subset && !index.empty() &&
        index.find_first_not_of("0123456789") != index.npos &&
        (candidates.contains(index) || candidates.contains(index.substr(0, index.rfind('.'))));
    const bool comes_and_goes =
        quantity.presence < 1 || candidates.contains(variable) || candidates.contains(name);
    const bool is_parameter = quantity.kind == ValueKind::Parameter;
    const bool is_entry =
        summary.kind == SpaceKind::Subset && (is_parameter || quantity.kind == ValueKind::Transformed);
    if (is_named || (comes_and_goes && (is_parameter || is_entry))) variables.insert(variable);
  }
  return variables;
}

}  // namespace

std::string_view variable_of(std::string_view name) { return name.substr(0, name.find('[')); }

Effects effects_of(const RunSummary& summary) {
  const std::set<std::string_view> selected = selected_variables(summary);
  Effects effects;
  for (const QuantitySummary& quantity : summary.quantities) {
    if (selected.contains(variable_of(quantity.name))) {
      effects.selected.push_back(&quantity);
    } else if (quantity.kind == ValueKind::Parameter) {
      effects.shared.push_back(&quantity);
    } else {
      (quantity.kind == ValueKind::Transformed ? effects.transformed : effects.generated)
          .push_back(&quantity);
    }
  }
  std::ranges::stable_sort(effects.selected, std::greater(), &QuantitySummary::presence);
  return effects;
}

SummaryTable effect_table(const Effects& effects, std::size_t most) {
  // However many the shared parameters are, they leave half of the rows to the others.
  const std::size_t shared =
      std::min(effects.shared.size(), most - std::min(effects.selected.size(), most / 2));
  Quantities rows = effects.selected;
  rows.resize(std::min(rows.size(), most - shared));
  rows.insert(rows.end(), effects.shared.begin(),
              effects.shared.begin() + static_cast<std::ptrdiff_t>(shared));
  SummaryTable table = interval_table(effects.selected.empty() ? "Parameters" : "Effects", rows, most, true);
  table.hidden = effects.selected.size() + effects.shared.size() - rows.size();
  return table;
}

SummaryTable interval_table(std::string title, std::span<const QuantitySummary* const> quantities,
                            std::size_t most, bool averages) {
  SummaryTable table{std::move(title), {"name", "mean", "sd", "2.5%", "97.5%", "ESS", "R-hat"}};
  table.hidden = quantities.size() - std::min(quantities.size(), most);
  quantities = quantities.first(quantities.size() - table.hidden);
  const bool some_absent =
      std::ranges::any_of(quantities, [](const QuantitySummary* quantity) { return quantity->presence < 1; });
  const auto extend = [&](SummaryTable::Row& row, const std::string& presence,
                          const SummaryTable::Row& averaged) {
    if (some_absent && averages) row.insert(row.end() - 2, averaged.begin(), averaged.end());
    if (some_absent) row.insert(row.begin() + 1, presence);
  };
  extend(table.heading, "included", {"averaged mean", "averaged 2.5%", "averaged 97.5%"});
  for (const QuantitySummary* quantity : quantities) {
    const auto shown = [&](double value) { return value_text(value, *quantity); };
    const auto averaged = [&](double value) { return value == 0 ? "0" : shown(value); };
    const double ess = std::fmin(quantity->ess_bulk, quantity->ess_tail);
    table.rows.push_back({quantity->name, shown(quantity->mean), shown(quantity->sd),
                          shown(quantity->quantiles.front()), shown(quantity->quantiles.back()),
                          (quantity->stride > 1 && ess > 0 ? ">" : "") + with_decimals(ess, 0),
                          with_decimals(quantity->rhat, 3)});
    extend(table.rows.back(), probability_text(quantity->presence),
           {averaged(quantity->averaged_mean.value), averaged(quantity->averaged_quantiles.front()),
            averaged(quantity->averaged_quantiles.back())});
  }
  if (some_absent) table.remark = "The mean, sd and interval are over the draws that include it.";
  if (some_absent && averages)
    table.remark += " The averaged ones are over all draws, with 0 where it is absent.";
  return table;
}

}  // namespace jrjc

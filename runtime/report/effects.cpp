// The parameters and what is derived from them, as tables and as a forest plot.

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_rows = 40, most_in_forest = 25, most_derived = 20;
/// In pixels: what a narrow screen leaves beside the names.
constexpr int least_forest_width = 190;

using Quantities = std::vector<const QuantitySummary*>;

class ForestPlot {
 public:
  explicit ForestPlot(Quantities effects) : effects_(std::move(effects)) {
    std::erase_if(effects_, [](const QuantitySummary* effect) {
      return !(std::abs(effect->quantiles.front()) + std::abs(effect->quantiles.back()) < 1e300);
    });
    effects_.resize(std::min(effects_.size(), most_in_forest));
    for (const QuantitySummary* effect : effects_) {
      axis_.include(effect->quantiles.front());
      axis_.include(effect->quantiles.back());
    }
    const double margin = (axis_.high - axis_.low) / 30;
    axis_ = widened({axis_.low - margin, axis_.high + margin});
  }

  [[nodiscard]] std::string html() const {
    if (effects_.empty()) return "";
    std::string rows;
    for (const QuantitySummary* effect : effects_) {
      rows += fmt::format(
          R"(<span>{}</span><span>{}</span><svg height="24">{}{}{}</svg>)"
          "\n",
          breakable(effect->name),
          effect->presence < 0.005                           ? "&lt;0.01"
          : effect->presence > 0.995 && effect->presence < 1 ? "&gt;0.99"
                                                             : with_decimals(effect->presence, 2),
          line("grid", 0, 0, 0, 24),
          interval("main", effect->quantiles, effect->mean, effect->presence < 1 ? 8 : 12),
          effect->presence < 1 ? interval("ink", effect->averaged_quantiles, effect->averaged_mean.value, 17)
                               : "");
    }
    std::string labels = line("grid", axis_.low, axis_.high, 0, 0);
    for (const Tick& tick : horizontal_ticks(axis_, least_forest_width))
      labels += line("grid", tick.value, tick.value, 0, 4) +
                fmt::format(R"(<text x="{:.1f}%" y="16">{}</text>)", at(tick.value), tick.label);
    return fmt::format(
        R"(<div class="legend"><span><i class="main"></i>given inclusion</span><span><i class="ink"></i>averaged, with 0 where absent</span>)"
        R"(<span>means and 95% intervals</span></div><div class="forest" role="img" aria-label="Forest plot of the effects">)"
        R"(<b>effect</b><b>included</b><b></b>{}<b></b><b></b><svg height="20">{}</svg></div>)",
        rows, labels);
  }

 private:
  [[nodiscard]] double at(double value) const {
    return std::clamp(std::fmax(100 * (value - axis_.low) / (axis_.high - axis_.low), 0), 0.0, 100.0);
  }

  [[nodiscard]] std::string line(std::string_view classes, double left, double right, int upper,
                                 int lower) const {
    return fmt::format(R"(<line class="{}" x1="{:.1f}%" x2="{:.1f}%" y1="{}" y2="{}"/>)", classes, at(left),
                       at(right), upper, lower);
  }

  [[nodiscard]] std::string interval(std::string_view classes, std::span<const double> quantiles, double mean,
                                     int height) const {
    return line(classes, quantiles.front(), quantiles.back(), height, height) +
           fmt::format(R"(<circle class="{}" cx="{:.1f}%" cy="{}" r="3"/>)", classes, at(mean), height);
  }

  Quantities effects_;
  Axis axis_{0, 0};
};

/// An entry of a growing variable means something else at each size.
Quantities without_growing(Quantities quantities, const RunSummary& summary) {
  const std::set<std::string_view> growing = growing_variables(summary);
  std::erase_if(quantities, [&](const QuantitySummary* quantity) {
    return growing.contains(variable_of(quantity->name));
  });
  return quantities;
}

Section count_parameters(const RunSummary& summary, const Effects& effects) {
  Quantities given;
  for (const QuantitySummary& quantity : summary.top_model_quantities) {
    if (quantity.kind != ValueKind::Generated) given.push_back(&quantity);
  }
  return {"Parameters",
          titled(interval_table("Averaged over the sizes", effects.shared, most_rows, false)) +
              titled(interval_table("Given the most probable model, " + summary.models.front().name, given,
                                    most_rows, false))};
}

}  // namespace

std::set<std::string_view> growing_variables(const RunSummary& summary) {
  std::set<std::string_view> growing;
  for (const QuantitySummary& quantity : summary.quantities) {
    if (summary.kind == SpaceKind::Count && quantity.presence < 1) growing.insert(variable_of(quantity.name));
  }
  return growing;
}

Section effect_section(const Subject& subject) {
  const Effects effects = effects_of(subject.summary);
  if (subject.summary.kind == SpaceKind::Count) return count_parameters(subject.summary, effects);
  const SummaryTable table = effect_table(effects, most_rows);
  return {table.title, ForestPlot(effects.selected).html() + to_html(table)};
}

Section derived_section(const Subject& subject) {
  const RunSummary& summary = subject.summary;
  Effects effects = effects_of(summary);
  // It is there for cross-validation, and would crowd out the predictions.
  std::ranges::stable_partition(effects.generated, [](const QuantitySummary* quantity) {
    return variable_of(quantity->name) != "log_lik";
  });
  const std::string tables =
      titled(interval_table("Generated quantities", without_growing(effects.generated, summary), most_derived,
                            false)) +
      titled(interval_table("Transformed parameters", without_growing(effects.transformed, summary),
                            most_derived, false));
  const bool is_averaged = summary.kind != SpaceKind::Single && !tables.empty();
  return {"Derived quantities",
          (is_averaged ? caption("Each is averaged over the models that have it.") : "") + tables};
}

}  // namespace jrjc::report

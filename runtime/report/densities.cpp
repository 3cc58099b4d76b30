// Where the entries of a count family's growing vector lie, whatever their indices: change points, or the
// means of a mixture.

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_variables = 4, most_sizes = 6, bins = 120;
/// Of one lane, in the chart's units.
constexpr int lane_height = 64;
/// A size with less of the posterior has too few draws for a histogram.
constexpr double least_probability = 0.01;

struct Lane {
  std::string label;
  std::vector<double> counts = std::vector<double>(bins);
};

class DensityPlot {
 public:
  DensityPlot(const Subject& subject, std::string_view variable) : variable_(variable) {
    const RunSummary& summary = subject.summary;
    std::vector<const QuantitySummary*> entries;
    for (const QuantitySummary& quantity : summary.quantities) {
      if (variable_of(quantity.name) == variable) entries.push_back(&quantity);
    }
    for (const QuantitySummary* entry : entries) {
      if (entry->presence < least_probability ||
          !(std::abs(entry->quantiles.front()) + std::abs(entry->quantiles.back()) < 1e300))
        continue;
      reach_.include(entry->quantiles.front());
      reach_.include(entry->quantiles.back());
    }
    const double margin = (reach_.high - reach_.low) / 20;
    if (!(margin > 0)) return;
    reach_ = {reach_.low >= 0 ? std::max(0.0, reach_.low - margin) : reach_.low - margin,
              reach_.high + margin};
    choose_lanes(summary);
    for (const ChainTally* tally : subject.tallies) count(*tally, entries);
  }

  [[nodiscard]] std::string html() const {
    std::vector<const Lane*> shown;
    for (const Lane& lane : lanes_) {
      if (std::ranges::max(lane.counts) > 0) shown.push_back(&lane);
    }
    if (shown.empty()) return "";
    const auto count = static_cast<double>(shown.size());
    std::vector<Tick> labels;
    for (const Lane* lane : shown)
      labels.push_back({count - 1 - static_cast<double>(labels.size()), lane->label});
    const ChartSize size{wide_chart.width, lane_height * static_cast<int>(shown.size()),
                         wide_chart.least_width};
    Chart chart(size, reach_, {0, count}, fmt::format("Density of the entries of {}", variable_),
                horizontal_ticks(reach_, size.least_width), labels);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const double scale = 0.92 / std::ranges::max(shown[i]->counts);
      const auto at = [&](std::size_t edge, double height) {
        return chart.spot(std::lerp(reach_.low, reach_.high, static_cast<double>(edge) / bins),
                          labels[i].value + scale * height);
      };
      Outline outline;
      outline.move(at(0, 0));
      for (std::size_t bin = 0; bin < bins; ++bin) {
        outline.line(at(bin, shown[i]->counts[bin]));
        outline.line(at(bin + 1, shown[i]->counts[bin]));
      }
      outline.line(at(bins, 0));
      chart.draw(outline, i == 0 ? "area main" : "area pale");
    }
    return fmt::format("<div><h3>{}</h3>{}</div>\n", escape(variable_), chart.svg());
  }

 private:
  void choose_lanes(const RunSummary& summary) {
    std::map<ModelKey, std::string> sizes;
    for (const ModelSummary& model : summary.models) {
      if (sizes.size() < most_sizes && model.posterior.probability >= least_probability)
        sizes[model.key] = model.name;
    }
    lanes_.push_back({"all"});
    for (const auto& [key, name] : sizes) {
      lane_of_[key] = lanes_.size();
      lanes_.push_back({name});
    }
  }

  void count(const ChainTally& tally, std::span<const QuantitySummary* const> entries) {
    std::vector<const ChainTally::Quantity*> quantities;
    for (const QuantitySummary* entry : entries) {
      if (const ChainTally::Quantity* quantity = tally.find(entry->name)) quantities.push_back(quantity);
    }
    ChainTally::Reader reader(tally);
    tally.replay_models([&](const ChainTally::Stay& stay) {
      const auto lane = lane_of_.find(stay.key);
      for (std::int64_t draw = stay.first_draw; draw < stay.first_draw + stay.draws; ++draw) {
        for (const ChainTally::Quantity* quantity : quantities) {
          const double share =
              (reader.value(*quantity, draw).value_or(not_defined) - reach_.low) / (reach_.high - reach_.low);
          if (!(share >= 0 && share < 1)) continue;
          const auto bin = static_cast<std::size_t>(share * bins);
          ++lanes_.front().counts[bin];
          if (lane != lane_of_.end()) ++lanes_[lane->second].counts[bin];
        }
      }
    });
  }

  std::string_view variable_;
  Axis reach_;
  /// The first is of all sizes together.
  std::vector<Lane> lanes_;
  std::map<ModelKey, std::size_t> lane_of_;
};

}  // namespace

Section density_section(const Subject& subject) {
  const RunSummary& summary = subject.summary;
  if (summary.kind != SpaceKind::Count) return {};
  const std::set<std::string_view> growing = growing_variables(summary);
  std::vector<std::string_view> variables;
  // What a program derives from its parameters is usually what its author wants to see.
  for (const ValueKind kind : {ValueKind::Transformed, ValueKind::Parameter, ValueKind::Generated}) {
    for (const QuantitySummary& quantity : summary.quantities) {
      const std::string_view variable = variable_of(quantity.name);
      const bool is_vector = variable != quantity.name && quantity.name.find(',') == std::string::npos;
      const bool grows =
          growing.contains(variable) || (summary.models_visited == 1 && kind != ValueKind::Generated);
      if (quantity.kind == kind && is_vector && grows && std::ranges::count(variables, variable) == 0)
        variables.push_back(variable);
    }
  }
  variables.resize(std::min(variables.size(), most_variables));
  std::string plots;
  for (const std::string_view variable : variables) plots += DensityPlot(subject, variable).html();
  if (plots.empty()) return {};
  return {"Where the entries lie",
          caption("All entries of a vector on one axis: over all sizes, and then given each probable size. "
                  "Each lane is scaled to its highest point.") +
              "<div class=\"pairs\">" + plots + "</div>"};
}

}  // namespace jrjc::report

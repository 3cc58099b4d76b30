// Bayes factors as functions of the data variable that was varied.

#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <numbers>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_rows = 30, most_labelled_values = 7;
/// Values that span more than this factor get a logarithmic axis.
constexpr double widest_linear_span = 6;

/// Where each value lies along the bottom. Those that are not numbers are evenly spaced.
struct Placement {
  std::vector<double> places;
  Axis axis;
  std::vector<Tick> ticks;
};

Placement place_values(std::span<const Variation> variations) {
  Placement placed;
  for (const Variation& variation : variations) {
    double& value = placed.places.emplace_back(not_defined);
    std::from_chars(variation.value.data(), variation.value.data() + variation.value.size(), value);
  }
  const bool are_numbers =
      std::ranges::all_of(placed.places, [](double value) { return std::abs(value) < 1e300; });
  const auto [least, most] = std::ranges::minmax(placed.places);
  placed.axis.logarithmic = are_numbers && least > 0 && most > widest_linear_span * least;
  for (std::size_t i = 0; i < variations.size(); ++i) {
    double& place = placed.places[i];
    place = !are_numbers ? static_cast<double>(i + 1) : placed.axis.logarithmic ? std::log10(place) : place;
    placed.axis.include(place);
    placed.ticks.push_back({place, are_numbers ? variations[i].value : fmt::format("#{}", i + 1)});
  }
  if (variations.size() > most_labelled_values)
    placed.ticks = horizontal_ticks(placed.axis, page_chart.least_width);
  return placed;
}

/// A line for each of the table's first rows. `logarithm_of` gives the natural one for a row's name.
std::string plot(const SummaryTable& table, const RunSummary& summary,
                 const std::function<double(const Variation&, const std::string&)>& logarithm_of) {
  if (table.rows.empty()) return "";
  const bool are_factors = summary.models.size() > 1;
  const Placement placed = place_values(summary.variations);
  Axis heights = are_factors ? Axis{.low = 0, .high = 0, .logarithmic = true} : Axis();
  std::vector<std::vector<std::pair<double, double>>> curves(std::min(table.rows.size(), chain_colours));
  std::string legend;
  for (std::size_t row = 0; row < curves.size(); ++row) {
    legend += fmt::format(R"(<span><i class="c{}"></i>{}</span>)", row, breakable(table.rows[row][0]));
    for (std::size_t i = 0; i < summary.variations.size(); ++i) {
      const double height =
          logarithm_of(summary.variations[i], table.rows[row][0]) / (are_factors ? std::numbers::ln10 : 1);
      if (std::isfinite(height)) heights.include(curves[row].emplace_back(placed.places[i], height).second);
    }
    std::ranges::sort(curves[row]);
  }
  if (are_factors) heights = {std::floor(heights.low), std::ceil(heights.high), false, true, true};
  Chart chart(page_chart, placed.axis, heights, table.title, placed.ticks,
              vertical_ticks(heights, page_chart));
  Outline even;
  even.move(chart.spot(placed.axis.low, 0));
  even.line(chart.spot(placed.axis.high, 0));
  if (are_factors) chart.draw(even, "dashed ink");
  for (std::size_t row = 0; row < curves.size(); ++row) {
    Outline line;
    Outline points;
    for (const auto& [place, height] : curves[row]) {
      line.line(chart.spot(place, height));
      points.dot(chart.spot(place, height));
    }
    chart.draw(line, fmt::format("line c{}", row));
    chart.draw(points, fmt::format("points c{}", row));
  }
  return fmt::format(R"(<h3>{}</h3><div class="legend">{}</div>{}<p class="caption centred">{}{}</p>{})",
                     escape(table.title), legend, chart.svg(), escape(summary.varied),
                     placed.axis.logarithmic ? ", on a logarithmic axis" : "", to_html(table));
}

}  // namespace

Section sensitivity_section(const Subject& subject) {
  const RunSummary& summary = subject.summary;
  const auto of_candidate = [](const Variation& variation, const std::string& name) {
    const auto found = std::ranges::find(variation.inclusion, name, &InclusionSummary::candidate);
    return found == variation.inclusion.end() ? not_defined : found->factor.log_value.value;
  };
  const auto of_model = [&](const Variation& variation, const std::string& name) {
    const auto found = std::ranges::find(variation.models, name, &ModelSummary::name);
    if (found == variation.models.end()) return not_defined;
    return (summary.models.size() > 1 ? found->log_bayes_factor : found->log_evidence).value;
  };
  return {"Sensitivity", plot(varied_inclusion_table(summary, most_rows), summary, of_candidate) +
                             plot(varied_model_table(summary, chain_colours), summary, of_model)};
}

}  // namespace jrjc::report

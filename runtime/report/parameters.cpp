// A trace and a histogram for each quantity.

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_cards = 200, most_printed = 6;
/// With more quantities than this, those that under a hundredth of the draws have are left out.
constexpr std::size_t few_cards = 40;
/// For all traces of the page together, and the bounds for one.
constexpr std::size_t page_points = 120'000, least_points = 100, most_points = 500;

/// Differences of such values are finite too.
bool can_plot(double value) { return std::abs(value) < 1e300; }

double least_ess(const QuantitySummary& quantity) { return std::fmin(quantity.ess_bulk, quantity.ess_tail); }

/// Positive, and higher the worse it is, if it mixes badly and many draws have it.
double trouble(const QuantitySummary* quantity) {
  const bool troubled = quantity->presence >= 0.1 && mixes_badly(least_ess(*quantity), quantity->rhat);
  return troubled ? std::fmax(quantity->rhat, 1) : 0;
}

/// In the summary's order. Where some must go, the worst mixers stay, then parameters, then the most present.
std::vector<const QuantitySummary*> choose_quantities(const RunSummary& summary) {
  const std::set<std::string_view> growing = growing_variables(summary);
  std::vector<const QuantitySummary*> chosen;
  for (const QuantitySummary& quantity : summary.quantities) {
    // Pooled over sizes, such an entry means nothing, and is shown only as the reason for a warning.
    if (growing.contains(variable_of(quantity.name)) && (summary.reliable() || trouble(&quantity) == 0))
      continue;
    if (summary.quantities.size() <= few_cards || quantity.presence >= 0.01) chosen.push_back(&quantity);
  }
  if (chosen.size() <= most_cards) return chosen;
  std::ranges::sort(chosen, {},
                    [&](const auto* quantity) { return std::pair(-trouble(quantity), quantity); });
  const auto worst = std::min<std::ptrdiff_t>(most_cards / 4, std::ranges::count_if(chosen, trouble));
  std::ranges::sort(chosen.begin() + worst, chosen.end(), {}, [](const QuantitySummary* quantity) {
    return std::tuple(quantity->kind, -quantity->presence, quantity);
  });
  chosen.resize(most_cards);
  std::ranges::sort(chosen);
  return chosen;
}

class QuantityPlots {
 public:
  QuantityPlots(const Subject& subject, const QuantitySummary& quantity)
      : subject_(&subject), quantity_(&quantity) {}

  std::string card_html(std::size_t points, bool is_printed) {
    const std::string trace = trace_svg(points);
    return card(quantity_->name, figures(), trace, histogram_svg(), is_printed);
  }

 private:
  template <class Visit>
  void replay(const ChainTally& tally, Visit visit) const {
    const bool is_log_joint = quantity_ == &subject_->summary.log_joint;
    const ChainTally::Quantity* series = is_log_joint ? &tally.log_joint() : tally.find(quantity_->name);
    if (series == nullptr) return;
    tally.replay(*series, [&](std::int64_t draw, double value) {
      if (can_plot(value)) visit(draw, value);
    });
  }

  [[nodiscard]] std::string figures() const {
    const QuantitySummary& quantity = *quantity_;
    const auto shown = [&](double value) { return value_text(value, quantity); };
    return (quantity.presence < 1 ? figure("present", with_digits(100 * quantity.presence, 3) + "% of draws")
                                  : "") +
           figure("mean (sd)", fmt::format("{} ({})", shown(quantity.mean), shown(quantity.sd))) +
           figure("90%",
                  fmt::format("{} to {}", shown(quantity.quantiles[1]), shown(quantity.quantiles[3]))) +
           mixing_figures(least_ess(quantity), quantity.rhat, quantity.stride > 1);
  }

  /// Also finds the range of all draws.
  std::string trace_svg(std::size_t points) {
    const std::int64_t stride = 1 + (subject_->draws - 1) / static_cast<std::int64_t>(points);
    std::vector<std::vector<TracePoint>> chains(subject_->traced.size());
    Axis values;
    for (std::size_t chain = 0; chain < subject_->tallies.size(); ++chain) {
      std::int64_t next = 0;
      replay(*subject_->tallies[chain], [&](std::int64_t draw, double value) {
        range_.include(value);
        range_.whole = range_.whole && value == std::floor(value);
        if (chain >= chains.size() || draw < next) return;
        next = (draw / stride + 1) * stride;
        chains[chain].push_back({draw, value});
        values.include(value);
      });
    }
    values.whole = range_.whole;
    return trace_chart(chains, subject_->draw_axis, values, quantity_->presence == 1,
                       "Trace of " + quantity_->name);
  }

  [[nodiscard]] std::string histogram_svg() const {
    // One far draw must not squeeze the rest into a single bar.
    const auto& quantiles = quantity_->quantiles;
    const double reach = 0.6 * (quantiles.back() - quantiles.front());
    Axis values = range_;
    if (reach > 0) {
      values.low = std::max(values.low, quantiles.front() - reach);
      values.high = std::min(values.high, quantiles.back() + reach);
    }
    if (!(values.low <= values.high)) return "";

    double bins = std::clamp(std::round(2.5 * std::cbrt(static_cast<double>(quantity_->draws))), 5.0, 50.0);
    if (values.whole && values.high - values.low < 1e9) {
      const double numbers = std::floor(values.high) - std::ceil(values.low) + 1;
      const double width = std::ceil(numbers / 50);
      bins = std::max(1.0, std::ceil(numbers / std::max(width, 1.0)));
      values.low = std::ceil(values.low) - 0.5;
      values.high = values.low + bins * width;
    }
    const double width = (values.high - values.low) / bins;
    if (!(width > 0)) return "";
    std::vector<double> counts(static_cast<std::size_t>(bins));
    for (const ChainTally* tally : subject_->tallies) {
      replay(*tally, [&](std::int64_t /*draw*/, double value) {
        if (value < values.low || value > values.high) return;
        ++counts[static_cast<std::size_t>(std::min((value - values.low) / width, bins - 1))];
      });
    }

    Chart chart(narrow_chart, values, {0, std::ranges::max(counts), false, false},
                "Histogram of " + quantity_->name);
    Outline centre;
    Outline tails;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] == 0) continue;
      const double left = values.low + static_cast<double>(i) * width;
      const Spot top = chart.spot(left + width, counts[i]);
      const bool in_tail = left + width / 2 < quantiles[1] || left + width / 2 > quantiles[3];
      (in_tail ? tails : centre).box(chart.spot(left, 0), {top.x - 1, top.y});
    }
    chart.draw(centre, "area main");
    chart.draw(tails, "area pale");
    return chart.svg();
  }

  const Subject* subject_;
  const QuantitySummary* quantity_;
  Axis range_{.whole = true};
};

}  // namespace

Section trace_section(const Subject& subject) {
  const RunSummary& summary = subject.summary;
  std::vector<const QuantitySummary*> quantities = choose_quantities(summary);
  const auto left_out = static_cast<std::int64_t>(summary.quantities.size() - quantities.size());
  quantities.push_back(&summary.log_joint);
  const std::size_t points =
      std::clamp(page_points / (quantities.size() * subject.traced.size()), least_points, most_points);

  std::string text = "The histograms leave out the far tails, and the central 90% stands out.";
  if (std::cmp_greater(subject.draws, points)) text = "The traces are thinned evenly. " + text;
  if (summary.kind != SpaceKind::Single) text += " A name is pooled over the models that have it.";
  if (left_out > 0) {
    text += fmt::format(" Of {} quantities, {} are not shown; jrjc summary --all lists them.",
                        with_commas(std::ssize(summary.quantities)), with_commas(left_out));
  }
  std::vector<const QuantitySummary*> worst = quantities;
  std::ranges::stable_sort(worst, std::greater(), trouble);
  worst.resize(summary.reliable()
                   ? 0
                   : std::min<std::size_t>(most_printed,
                                           static_cast<std::size_t>(std::ranges::count_if(worst, trouble))));
  std::string body =
      caption(text) + "<p class=\"caption printed\">Only the worst mixers are printed.</p>" + subject.legend;
  for (const QuantitySummary* quantity : quantities)
    body += QuantityPlots(subject, *quantity).card_html(points, std::ranges::count(worst, quantity) > 0);
  return {"Traces", body, !worst.empty()};
}

}  // namespace jrjc::report

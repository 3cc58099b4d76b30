#include "runtime/report/chart.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <iterator>

#include "runtime/report/html.h"
#include "runtime/summary/figures.h"

namespace jrjc::report {
namespace {

/// In pixels.
constexpr int character_width = 7;

std::string tick_label(double value, double step) {
  const double place = std::floor(std::log10(step) + 1e-9);
  if (value == 0) return "0";
  if (place < -4 || place > 8) {
    const double digits = std::floor(std::log10(std::abs(value)) + 1e-9) - place;
    return fmt::format("{:.{}e}", value, static_cast<int>(digits));
  }
  return place >= 3 ? fmt::format("{:.0f}{}", value / (place >= 6 ? 1e6 : 1e3), place >= 6 ? 'M' : 'k')
                    : with_decimals(value, std::max(0, -static_cast<int>(place)));
}

std::string power_label(double power) {
  return std::abs(power) <= 3 ? fmt::format("{:g}", std::pow(10, power)) : fmt::format("1e{:.0f}", power);
}

/// At round values, with at most `intervals` steps across the axis.
std::vector<Tick> ticks_of(const Axis& axis, double intervals) {
  if (!axis.ticks) return {};
  const double least =
      std::max((axis.high - axis.low) / intervals, axis.whole || axis.logarithmic ? 1.0 : 0.0);
  const double unit = std::pow(10, std::floor(std::log10(least)));
  const double step = unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
  std::vector<Tick> ticks;
  const auto last = static_cast<std::int64_t>(std::floor(axis.high / step + 1e-9));
  for (auto i = static_cast<std::int64_t>(std::ceil(axis.low / step - 1e-9)); i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    ticks.push_back({value, axis.logarithmic ? power_label(value) : tick_label(value, step)});
  }
  return ticks;
}

int widest_label(std::span<const Tick> ticks) {
  std::size_t characters = 0;
  for (const Tick& tick : ticks) characters = std::max(characters, tick.label.size());
  return character_width * static_cast<int>(characters);
}

}  // namespace

Axis widened(Axis axis) {
  if (!(axis.low <= axis.high)) return {0, 1, false, false};
  const double size = std::max(std::abs(axis.low), std::abs(axis.high));
  if (axis.high - axis.low > std::max(size * 1e-13, 1e-290)) return axis;
  const double margin = axis.whole || size < 1e-280 ? std::max(1.0, size * 1e-6) : size / 10;
  axis.low -= margin;
  axis.high += margin;
  return axis;
}

std::vector<Tick> horizontal_ticks(const Axis& axis, int pixels) {
  const int label_width = widest_label(ticks_of(widened(axis), 8)) + character_width;
  return ticks_of(widened(axis), std::clamp(pixels / label_width, 2, 10));
}

std::vector<Tick> vertical_ticks(const Axis& axis, ChartSize size) {
  return ticks_of(widened(axis), size.height / 38.0);
}

void Axis::include(double value) {
  low = std::fmin(low, value);
  high = std::fmax(high, value);
}

void Outline::step(char command, Spot to) {
  const Spot by{to.x - at_.x, to.y - at_.y};
  const char* lead = command == 'm' ? "m" : last_command_ == 'h' ? "l" : " ";
  fmt::format_to(std::back_inserter(data_), "{}{}{}{}", lead, by.x, by.y < 0 ? "" : " ", by.y);
  at_ = to;
  last_command_ = command;
}

void Outline::move(Spot to) { step('m', to); }

void Outline::line(Spot to) {
  if (data_.empty() || to.x != at_.x || to.y != at_.y) step(data_.empty() ? 'm' : 'l', to);
}

void Outline::dot(Spot at) {
  move(at);
  data_ += "h0";
  last_command_ = 'h';
}

void Outline::box(Spot corner, Spot opposite) {
  move(corner);
  line({opposite.x, corner.y});
  line(opposite);
  line({corner.x, opposite.y});
}

Chart::Chart(ChartSize size, Axis x, Axis y, std::string_view description)
    : Chart(size, x, y, description, horizontal_ticks(x, size.least_width), vertical_ticks(y, size)) {}

Chart::Chart(ChartSize size, Axis x, Axis y, std::string_view description, std::span<const Tick> bottom,
             std::span<const Tick> side)
    : size_(size), x_(widened(x)), y_(widened(y)) {
  // Wide charts stand one above another, so their axes should start at the same place.
  const int least_margin = size.width > narrow_chart.width ? 6 * character_width : 2 * character_width;
  opening_ = fmt::format(
      R"(<div class="chart" style="padding-left:{}px"><svg height="{}" role="img" aria-label="{}">)",
      std::max(least_margin, widest_label(side) + character_width), size.height / 2, escape(description));
  Outline grid;
  for (const Tick& tick : side) {
    const Spot start = spot(x_.low, tick.value);
    grid.move(start);
    grid.line({size.width, start.y});
    write({0, start.y + 8}, tick.label, "y");
  }
  grid.move({0, size.height});
  grid.line({size.width, size.height});
  for (const Tick& tick : bottom) {
    const Spot start = spot(tick.value, y_.low);
    grid.move(start);
    grid.line({start.x, start.y + 7});
    write({start.x, start.y + 32}, tick.label);
  }
  draw(grid, "grid");
}

Spot Chart::spot(double x, double y) const {
  const auto place = [](double value, const Axis& axis, int length) {
    return static_cast<int>(
        std::lround(length * std::fmin(std::fmax((value - axis.low) / (axis.high - axis.low), 0), 1)));
  };
  return {place(x, x_, size_.width), size_.height - place(y, y_, size_.height)};
}

void Chart::draw(const Outline& outline, std::string_view classes) {
  if (!outline.data().empty()) paths_ += fmt::format(R"(<path class="{}" d="{}"/>)", classes, outline.data());
}

void Chart::write(Spot at, std::string_view text, std::string_view classes) {
  texts_ += fmt::format(R"(<text x="{:.4g}%" y="{}"{}>{}</text>)", 100.0 * at.x / size_.width, at.y / 2,
                        classes.empty() ? "" : fmt::format(R"( class="{}")", classes), escape(text));
}

std::string Chart::svg() const {
  return fmt::format(R"({}<svg viewBox="0 0 {} {}" preserveAspectRatio="none">{}</svg>{}</svg></div>)",
                     opening_, size_.width, size_.height, paths_, texts_);
}

std::string trace_chart(std::span<const std::vector<TracePoint>> chains, const Axis& draws,
                        const Axis& values, bool joined, std::string_view description) {
  Chart chart(wide_chart, draws, values, description);
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    const bool as_line = joined && chains[chain].size() > 1;
    Outline outline;
    for (const TracePoint& point : chains[chain]) {
      const Spot at = chart.spot(draws.low + static_cast<double>(point.draw + 1), point.value);
      as_line ? outline.line(at) : outline.dot(at);
    }
    chart.draw(outline, fmt::format("{} c{}", as_line ? "trace" : "dots", chain));
  }
  return chart.svg();
}

}  // namespace jrjc::report

#include "runtime/priors/quadrature.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

namespace jrjc::priors {
namespace {

struct QuadratureSettings {
  /// Relative to the total: the error that a panel may have, and a part of a tail that no longer matters.
  double log_tolerance = std::log(2e-8);
  double log_negligible = std::log(1e-12);
  int most_splits = 3000;
};
const QuadratureSettings settings;

/// Beyond it, `exp` of a coordinate overflows.
constexpr double largest_exponent = 700;
constexpr double largest_distance = 1e100;

double or_zero(double log_value) { return std::isfinite(log_value) ? log_value : -infinity; }

struct Panel {
  double from, to;
  double log_value = -infinity;
  double log_error = -infinity;
};

/// The four-point Gauss-Lobatto rule with its Kronrod extension (Gander and Gautschi 2000). The ends are
/// nodes, so a step anywhere in the panel shows in the error, as it would not with Gauss's nodes.
Panel lobatto(const LogFunction& function, double from, double to) {
  const double outer = std::sqrt(2.0 / 3);
  const double inner = std::sqrt(0.2);
  const std::array nodes{-1.0, -outer, -inner, 0.0, inner, outer, 1.0};
  constexpr std::array fine{77.0, 432.0, 625.0, 672.0, 625.0, 432.0, 77.0};
  constexpr std::array coarse{245.0, 0.0, 1225.0, 0.0, 1225.0, 0.0, 245.0};
  const double half = (to - from) / 2;
  std::array<double, nodes.size()> logs{};
  std::ranges::transform(nodes, logs.begin(),
                         [&](double x) { return or_zero(function(from + half * (1 + x))); });
  const double top = std::ranges::max(logs);
  if (top == -infinity || half == 0) return {from, to};
  double value = 0;
  double error = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const double height = std::exp(logs.at(i) - top) * std::abs(half) / 1470;
    value += fine.at(i) * height;
    error += (fine.at(i) - coarse.at(i)) * height;
  }
  return {from, to, top + std::log(value), top + std::log(std::abs(error))};
}

double total_of(const std::vector<Panel>& panels) {
  const double top = std::ranges::max(panels, {}, &Panel::log_value).log_value;
  double sum = 0;
  for (const Panel& panel : panels) sum += std::exp(panel.log_value - top);
  return top == -infinity ? top : top + std::log(sum);
}

double over_line(const LogFunction& function, const Panels& layout, double limit) {
  std::vector<Panel> panels;
  double total = -infinity;
  double at_limits = -infinity;
  for (const double side : {1.0, -1.0}) {
    int quiet = 0;
    double from = layout.centre;
    for (double distance = layout.width; quiet < 2 && side * from < limit;) {
      const double to = std::clamp(layout.centre + side * distance, -limit, limit);
      const double part = panels.emplace_back(lobatto(function, from, to)).log_value;
      total = log_add(total, part);
      const bool is_tail = distance > layout.reach * layout.width;
      quiet = is_tail && part <= total + settings.log_negligible ? quiet + 1 : 0;
      distance *= is_tail ? 4 : layout.ratio;
      from = to;
    }
    if (side * from >= limit) at_limits = log_add(at_limits, or_zero(function(from)) + std::log(limit));
  }
  if (at_limits > -infinity && at_limits >= total + settings.log_tolerance) return infinity;
  std::ranges::make_heap(panels, {}, &Panel::log_error);
  for (int split = 0; split < settings.most_splits; ++split) {
    const Panel worst = panels.front();
    const auto is_done = [&] { return worst.log_error <= total + settings.log_tolerance; };
    // The total changes little, and costs as much as many panels.
    if (is_done() || std::has_single_bit(panels.size())) total = total_of(panels);
    if (is_done()) return total;
    std::ranges::pop_heap(panels, {}, &Panel::log_error);
    panels.pop_back();
    const double middle = (worst.from + worst.to) / 2;
    for (const Panel& half : {lobatto(function, worst.from, middle), lobatto(function, middle, worst.to)}) {
      panels.push_back(half);
      std::ranges::push_heap(panels, {}, &Panel::log_error);
    }
  }
  return std::nan("");
}

}  // namespace

double log_add(double a, double b) {
  const double top = std::max(a, b);
  if (std::isnan(a) || std::isnan(b)) return a + b;
  return std::isinf(top) ? top : top + std::log1p(std::exp(-std::abs(a - b)));
}

double log_integral(const LogFunction& function, const Span& span, const Panels& panels) {
  const bool has_lower = std::isfinite(span.lower);
  const bool has_upper = std::isfinite(span.upper);
  if (!has_lower && !has_upper) return over_line(function, panels, largest_distance);
  // Stan's transforms put the ends, where a density may be infinite, out of reach.
  const double length = span.upper - span.lower;
  const double least = std::min(panels.width, length / 4);
  const double below = std::max(panels.centre - span.lower, panels.centre > span.lower ? 0 : least);
  const double above = std::max(span.upper - panels.centre, panels.centre < span.upper ? 0 : least);
  Panels mapped = panels;
  mapped.width = std::min(panels.width / std::min(below, above), 0.1);
  mapped.reach = std::min(panels.reach, 20 / mapped.width);
  if (has_lower && has_upper) {
    mapped.centre = std::log(below / above);
    const auto within = [&](double x) {
      const double gap = length / (1 + std::exp(std::abs(x)));
      return function(x < 0 ? span.lower + gap : span.upper - gap) + std::log(gap) +
             std::log1p(-gap / length);
    };
    return over_line(within, mapped, largest_exponent);
  }
  mapped.centre = std::log(has_lower ? below : above);
  const auto beyond = [&](double x) {
    return function(has_lower ? span.lower + std::exp(x) : span.upper - std::exp(x)) + x;
  };
  return over_line(beyond, mapped, largest_exponent);
}

double log_series(const LogFunction& function, const Span& span, double start) {
  // Far out, one term stands for a run of them. The largest is Stan's largest integer.
  constexpr double exact_terms = 3000;
  constexpr double largest = 2147483647;
  constexpr int quiet_terms = 20;
  double total = or_zero(function(start));
  for (const double side : {-1.0, 1.0}) {
    const double end = side < 0 ? span.lower : span.upper;
    double last = start;
    for (int quiet = 0; quiet < quiet_terms && last != end;) {
      const double half_run = std::floor(std::max(std::abs(last - start) - exact_terms, 0.0) / 500);
      const double half = std::abs(end - last) > 2 * half_run + exact_terms ? half_run : 0;
      if (std::abs(last) + 2 * half + 1 > largest) return infinity;
      const double part = or_zero(function(last + side * (half + 1))) + std::log(2 * half + 1);
      total = log_add(total, part);
      quiet = part <= total + settings.log_negligible ? quiet + 1 : 0;
      last += side * (2 * half + 1);
    }
    // An end may be inflated.
    if (last != end && std::isfinite(end)) total = log_add(total, or_zero(function(end)));
  }
  return total;
}

}  // namespace jrjc::priors

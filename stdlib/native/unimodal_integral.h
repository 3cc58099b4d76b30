#pragma once

// Integrals of a positive function with one peak, on the log scale and together with their slopes. The rule
// is Clenshaw and Curtis's, whose nodes include the ends of a panel, so that no peak can hide between two
// panels.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>

namespace jrjc::native {

/// The logarithm of a positive number, and that logarithm's slopes.
template <std::size_t Count>
struct LogTerm {
  double log_value = -std::numeric_limits<double>::infinity();
  std::array<double, Count> slopes{};
};

/// The sum of the terms, each times its weight.
template <std::size_t Count>
LogTerm<Count> weighted_sum(std::span<const LogTerm<Count>> terms, std::span<const double> weights,
                            double shift) {
  LogTerm<Count> sum;
  double total = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const double share = weights[i] * std::exp(terms[i].log_value - shift);
    if (share == 0) continue;
    total += share;
    for (std::size_t k = 0; k < Count; ++k) sum.slopes[k] += share * terms[i].slopes[k];
  }
  for (double& slope : sum.slopes) slope /= total;
  sum.log_value = shift + std::log(total);
  return sum;
}

template <std::size_t Count>
LogTerm<Count> combined(const LogTerm<Count>& a, const LogTerm<Count>& b) {
  if (std::isinf(a.log_value)) return b;
  return weighted_sum<Count>(std::array{a, b}, std::array{1.0, 1.0}, std::max(a.log_value, b.log_value));
}

namespace unimodal {

struct Settings {
  /// On the relative error of the rule of 9 nodes. That of 17, which is the result, is then near 1e-12.
  double tolerance = 1e-7;
  /// How far the log integrand must have fallen for the rest of a tail to be lost in rounding.
  double negligible = 38;
  /// Each halves the width at which a peak is resolved, so this reaches the spacing of doubles.
  std::size_t most_panels = 100;
};
inline constexpr Settings settings;

inline constexpr std::size_t node_count = 17;

/// On the unit interval. The coarse rule has every other node.
struct Rule {
  std::array<double, node_count> nodes, weights, coarse_weights;
};

inline const Rule& rule() {
  const auto weight = [](double node, int intervals) {
    double sum = 1;
    for (int j = 1; 2 * j <= intervals; ++j)
      sum -= (2 * j == intervals ? 1 : 2) * std::cos(2 * j * node * std::numbers::pi / intervals) /
             (4 * j * j - 1);
    return sum / intervals * (node == 0 || node == intervals ? 0.5 : 1);
  };
  static const Rule table = [&] {
    Rule made{};
    for (std::size_t i = 0; i < node_count; ++i) {
      const auto node = static_cast<double>(i);
      made.nodes[i] = 0.5 - 0.5 * std::cos(node * std::numbers::pi / 16);
      made.weights[i] = weight(node, 16);
      made.coarse_weights[i] = i % 2 == 0 ? weight(node / 2, 8) : 0;
    }
    return made;
  }();
  return table;
}

template <class Term>
struct Panel {
  double low, high;
  Term integral;
  double relative_error;
};

template <class Function>
auto make_panel(const Function& function, double low, double high) {
  using Term = decltype(function(low));
  const Rule& table = rule();
  std::array<Term, node_count> terms;
  for (std::size_t i = 0; i < node_count; ++i) terms[i] = function(low + (high - low) * table.nodes[i]);
  const double shift = std::ranges::max(terms, {}, &Term::log_value).log_value;
  if (std::isinf(shift)) return Panel<Term>{low, high, {}, 0};
  Term integral = weighted_sum(std::span<const Term>(terms), table.weights, shift);
  double coarse = 0;
  for (std::size_t i = 0; i < node_count; i += 2)
    coarse += table.coarse_weights[i] * std::exp(terms[i].log_value - integral.log_value);
  integral.log_value += std::log(high - low);
  return Panel<Term>{low, high, integral, std::abs(coarse - 1)};
}

}  // namespace unimodal

/// `function` gives a `LogTerm`. The result is NaN if the panels run out.
template <class Function>
auto integrate_between(const Function& function, double low, double high) {
  using Term = decltype(function(low));
  using unimodal::settings;
  auto first = unimodal::make_panel(function, low, high);
  if (first.relative_error <= settings.tolerance) return first.integral;
  std::array<unimodal::Panel<Term>, settings.most_panels> panels;
  panels[0] = first;
  for (std::size_t count = 1; count < panels.size(); ++count) {
    const auto used = std::span(panels).first(count);
    Term total;
    for (const auto& panel : used) total = combined(total, panel.integral);
    const auto error = [&](const auto& panel) {
      return panel.relative_error * std::exp(panel.integral.log_value - total.log_value);
    };
    auto& worst = *std::ranges::max_element(used, {}, error);
    // Rounding in a vast logarithm limits what can be asked of its exponential.
    if (!(error(worst) > std::max(settings.tolerance, 1e-14 * std::abs(total.log_value)))) return total;
    const double middle = 0.5 * (worst.low + worst.high);
    panels[count] = unimodal::make_panel(function, middle, worst.high);
    worst = unimodal::make_panel(function, worst.low, middle);
  }
  return Term{std::numeric_limits<double>::quiet_NaN()};
}

/// From `start` to infinity if `direction` is 1, and to minus infinity if it is -1. The function falls faster
/// than exponentially there, on a scale of about 1.
template <class Function>
auto integrate_from(const Function& function, double start, double direction) {
  double highest = function(start).log_value;
  double end = start;
  for (double level = highest; level >= highest - unimodal::settings.negligible && std::abs(end) < 700;) {
    end += direction;
    level = function(end).log_value;
    highest = std::max(highest, level);
  }
  return integrate_between(function, std::min(start, end), std::max(start, end));
}

}  // namespace jrjc::native

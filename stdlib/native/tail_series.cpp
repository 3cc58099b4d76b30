// Series and continued fractions. They are differentiated by the complex step: f(x + ih) has the imaginary
// part h f'(x) for a tiny h, with no difference taken (Squire and Trapp 1998).

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <utility>

#include "stdlib/native/special.h"
#include "stdlib/native/tails.h"

namespace jrjc::native {
namespace {

using Complex = std::complex<double>;

constexpr double step = 1e-100;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double tolerance = 1e-15;
/// Near the mode, the terms needed grow as the root of the shape. This is enough for shapes up to 1e10.
constexpr int most_terms = 1'000'000;
/// Below this, Boost's values approach underflow.
constexpr double smallest_tail = 1e-250;

/// The log of a positive function, and its derivative in the argument that was stepped.
struct Logarithm {
  double value = not_a_number;
  double slope = not_a_number;
};

Complex stepped(double x, bool is_stepped = true) { return {x, is_stepped ? step : 0}; }
Logarithm logarithm(Complex z) { return {std::log(z.real()), z.imag() / step / z.real()}; }

/// To first order in the step, at a fraction of the cost of a complex division.
Complex reciprocal(Complex z) {
  const double r = 1 / z.real();
  return {r, -z.imag() * r * r};
}

bool is_negligible(Complex change, Complex total) {
  return std::abs(change.real()) <= tolerance * std::abs(total.real()) &&
         std::abs(change.imag()) <= tolerance * std::max(std::abs(total.imag()), 1e-20 * step);
}

/// 1 + ratio(1) + ratio(1) ratio(2) + ..., to at most `count` further terms.
template <class Ratio>
Complex sum_series(Ratio ratio, double count = infinity) {
  Complex term = 1;
  Complex total = 1;
  for (int k = 1; k < most_terms && std::isfinite(total.real()); ++k) {
    if (k > count) return total;
    term *= ratio(static_cast<double>(k));
    total += term;
    if (is_negligible(term, total)) return total;
  }
  return {not_a_number, not_a_number};
}

/// first + a1 / (b1 + a2 / (b2 + ...)) by Steed's method, where `terms(k)` is the pair (ak, bk).
template <class Terms>
Complex sum_fraction(Complex first, Terms terms) {
  const auto [a1, b1] = terms(1.0);
  Complex inverse = reciprocal(b1);
  Complex change = a1 * inverse;
  Complex total = first + change;
  for (int k = 2; k < most_terms && std::isfinite(total.real()); ++k) {
    if (is_negligible(change, total)) return total;
    const auto [a, b] = terms(static_cast<double>(k));
    const Complex carried = a * inverse;
    inverse = reciprocal(b + carried);
    change *= -carried * inverse;
    total += change;
  }
  return {not_a_number, not_a_number};
}

/// Beyond this, two terms of Stirling's series are exact to rounding.
constexpr double large = 1000;

/// lgamma(x + n) - lgamma(x)
double log_gamma_increase(double x, double n) {
  if (x < large) return log_gamma(x + n) - log_gamma(x);
  const auto remainder = [](double z) { return (1 - 1 / (30 * z * z)) / (12 * z); };
  return (x + n - 0.5) * std::log1p(n / x) + n * (std::log(x) - 1) + (remainder(x + n) - remainder(x));
}

/// digamma(x + n) - digamma(x)
double digamma_increase(double x, double n) {
  if (x < large) return polygamma(0, x + n) - polygamma(0, x);
  const auto remainder = [](double z) { return (0.5 + (1 - 0.1 / (z * z)) / (12 * z)) / z; };
  return std::log1p(n / x) + (remainder(x) - remainder(x + n));
}

double log_beta(double a, double b) {
  const auto [smaller, larger] = std::minmax(a, b);
  return log_gamma(smaller) - log_gamma_increase(larger, smaller);
}

double log_part(double x, double rest) { return x < rest ? std::log(x) : std::log1p(-rest); }

// The series and fractions converge fast for one tail only: the one that `x` is in.

bool is_in_upper_gamma_tail(double a, double x) { return x > a + 1; }

/// DLMF 8.9.2 for the upper tail and 8.11.4 for the lower.
Logarithm near_gamma_tail(double a, double x) {
  const Complex shape = stepped(a);
  const auto terms = [&](double k) { return std::pair(k * (shape - k), x + 2 * k + 1 - shape); };
  const auto ratio = [&](double k) { return x * reciprocal(shape + k); };
  const bool is_upper = is_in_upper_gamma_tail(a, x);
  const Logarithm factor =
      logarithm(is_upper ? reciprocal(sum_fraction(x + 1 - shape, terms)) : sum_series(ratio));
  const double order = is_upper ? a : a + 1;
  return {a * std::log(x) - x - log_gamma(order) + factor.value,
          std::log(x) - polygamma(0, order) + factor.slope};
}

bool is_in_lower_beta_tail(double a, double b, double x, double y) { return x * (b + 1) < y * (a + 1); }

/// The fraction of DiDonato and Morris (1992), which keeps its accuracy for `x` near 1.
Logarithm lower_beta_tail(double a, double b, double x, double y, bool is_second) {
  const Complex p = stepped(a, !is_second);
  const Complex q = stepped(b, is_second);
  const Complex excess = p * y - q * x + 1.0;
  const auto terms = [&](double k) {
    const Complex inverse = reciprocal(p + (2 * k - 1));
    const Complex shared = k * x * (q - k) * inverse;
    return std::pair((p + (k - 1)) * inverse * (p + q + (k - 1)) * x * shared,
                     k + shared + (p + k) * reciprocal(p + (2 * k + 1)) * (excess + k * (1 + y)));
  };
  const Logarithm divisor = logarithm(sum_fraction(p * reciprocal(p + 1.0) * excess, terms));
  const double log_x = log_part(x, y);
  const double log_y = log_part(y, x);
  return {a * log_x + b * log_y - log_beta(a, b) - divisor.value,
          (is_second ? log_y + digamma_increase(b, a) : log_x + digamma_increase(a, b)) - divisor.slope};
}

/// The slope of the log of the complement of `near`, given that log.
double complement_slope(Logarithm near, double log_complement) {
  return -near.slope * std::exp(near.value - log_complement);
}

Logarithm scaled_bessel_series(double v, double x, bool is_second) {
  if (x == 0) return {v == 0 ? 0 : v > 0 ? -infinity : infinity, v == 0 && is_second ? -1.0 : 0.0};
  const Complex order = stepped(v, !is_second);
  const Complex argument = stepped(x, is_second);
  if (x > 30 + v * v) {
    // DLMF 10.40.1.
    const Complex scale = reciprocal(8.0 * argument);
    const Logarithm series = logarithm(sum_series(
        [&](double k) { return ((2 * k - 1) * (2 * k - 1) - 4.0 * order * order) * scale / k; }, 60));
    return {series.value - 0.5 * std::log(2 * std::numbers::pi * x),
            series.slope - (is_second ? 0.5 / x : 0)};
  }
  // DLMF 10.25.2, summed outwards from its largest term.
  const double peak = std::max(0.0, std::floor(0.5 * (std::hypot(v, x) - v)));
  const auto ratio = [&](double k) { return 0.25 * argument * argument * reciprocal(k * (order + k)); };
  const Logarithm series =
      logarithm(sum_series([&](double k) { return ratio(peak + k); }) - 1.0 +
                sum_series([&](double k) { return reciprocal(ratio(peak + 1 - k)); }, peak));
  const double log_half = std::log(0.5 * x);
  return {(v + 2 * peak) * log_half - log_gamma(peak + 1) - log_gamma(v + peak + 1) - x + series.value,
          (is_second ? (v + 2 * peak) / x - 1 : log_half - polygamma(0, v + peak + 1)) + series.slope};
}

constexpr std::size_t tabulated_factorials = 256;

}  // namespace

double log_factorial(double n) {
  static const auto table = [] {
    std::array<double, tabulated_factorials> logs;
    for (std::size_t k = 0; k < logs.size(); ++k) logs[k] = log_gamma(static_cast<double>(k) + 1);
    return logs;
  }();
  return n >= 0 && n < tabulated_factorials ? table[static_cast<std::size_t>(n)] : log_gamma(n + 1);
}

double log_binomial_coefficient(double n, double k) {
  if (!(k >= 0 && k <= n)) return -infinity;
  if (n < tabulated_factorials) return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
  const double fewer = std::min(k, n - k);
  return log_gamma_increase(n - fewer + 1, fewer) - log_factorial(fewer);
}

double gamma_tail(double a, double x, bool is_upper) {
  if (x == 0 || x == infinity) return is_upper == (x == 0) ? 0 : -infinity;
  const bool is_near = is_upper == is_in_upper_gamma_tail(a, x);
  if (!is_near) {
    const double complement = incomplete_gamma(a, x, !is_upper);
    if (complement < 0.99) return std::log1p(-complement);
  }
  const double tail = incomplete_gamma(a, x, is_upper);
  return is_near && !(tail > smallest_tail) ? near_gamma_tail(a, x).value : std::log(tail);
}

double gamma_tail_shape_slope(double a, double x, bool is_upper) {
  if (x == 0 || x == infinity) return 0;
  const Logarithm near = near_gamma_tail(a, x);
  return is_upper == is_in_upper_gamma_tail(a, x) ? near.slope
                                                  : complement_slope(near, gamma_tail(a, x, is_upper));
}

double beta_tail(double a, double b, double x, double y) {
  if (x == 0 || y == 0) return y == 0 ? 0 : -infinity;
  const auto mass = [&](bool is_upper) {
    return x < y ? incomplete_beta(a, b, x, is_upper) : incomplete_beta(b, a, y, !is_upper);
  };
  const bool is_near = is_in_lower_beta_tail(a, b, x, y);
  if (!is_near) {
    const double complement = mass(true);
    if (complement < 0.99) return std::log1p(-complement);
  }
  const double tail = mass(false);
  return is_near && !(tail > smallest_tail) ? lower_beta_tail(a, b, x, y, false).value : std::log(tail);
}

double beta_tail_shape_slope(double a, double b, double x, double y, bool is_second) {
  if (x == 0 || y == 0) return 0;
  if (is_in_lower_beta_tail(a, b, x, y)) return lower_beta_tail(a, b, x, y, is_second).slope;
  return complement_slope(lower_beta_tail(b, a, y, x, !is_second), beta_tail(a, b, x, y));
}

double beta_log_density(double a, double b, double x, double y) {
  return (a - 1) * log_part(x, y) + (b - 1) * log_part(y, x) - log_beta(a, b);
}

double scaled_bessel(double v, double x) { return scaled_bessel_series(v, x, true).value; }
double scaled_bessel_slope(double v, double x, bool is_second) {
  return scaled_bessel_series(v, x, is_second).slope;
}

}  // namespace jrjc::native

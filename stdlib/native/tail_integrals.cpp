// Tails found by quadrature. Each integrand is scaled to start at 1 and cut where it has fallen to exp(-40),
// which leaves it smooth enough for one Gauss-Legendre rule.

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "stdlib/native/special.h"
#include "stdlib/native/tails.h"

namespace jrjc::native {
namespace {

using std::numbers::pi;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double negligible_exponent = 40;

template <class Integrand>
double integrate(double length, Integrand integrand) {
  using Rule = boost::math::quadrature::gauss<double, 30>;
  double total = 0;
  for (std::size_t i = 0; i < Rule::abscissa().size(); ++i) {
    const double offset = 0.5 * length * Rule::abscissa()[i];
    total += Rule::weights()[i] * (integrand(0.5 * length - offset) + integrand(0.5 * length + offset));
  }
  return 0.5 * length * total;
}

/// log F(-h) for h >= 0 and a shape that is not negative. It is the integral of
/// exp(-h^2 (1 + x^2) / 2) / (pi (1 + x^2)) from the shape on (Owen 1956).
double light_skew_tail(double h, double alpha) {
  if (h < 4 && h * alpha < 2) {
    const double normal_tail = 0.5 * std::erfc(h / std::numbers::sqrt2);
    return std::log(std::max(normal_tail - 2 * owens_t(h, alpha), 0.0));
  }
  const double reach = 2 * negligible_exponent / (h * h);
  const double integral = integrate(reach / (alpha + std::sqrt(alpha * alpha + reach)), [&](double s) {
    return std::exp(-h * h * s * (alpha + 0.5 * s)) / (1 + (alpha + s) * (alpha + s));
  });
  return std::log(integral / pi) - 0.5 * h * h * (1 + alpha * alpha);
}

/// The tails of opposite shapes add up to twice the normal's.
double left_skew_tail(double h, double alpha) {
  const double light = light_skew_tail(h, std::abs(alpha));
  if (alpha >= 0) return light;
  const double normal = light_skew_tail(h, 0);
  return normal == -infinity ? normal : normal + std::log(2 - std::exp(light - normal));
}

double squared_half_sine(double x) { return std::sin(0.5 * x) * std::sin(0.5 * x); }

/// The log of an integral of exp(kappa (cos x - 1)), and the mean of cos x - 1 under it.
struct Arc {
  double log_integral = -infinity;
  double mean = 0;
};

/// Over a part of [0, pi], where the integrand falls.
Arc falling_arc(double start, double end, double kappa) {
  const double base = squared_half_sine(start);
  const double cut = base + 0.5 * negligible_exponent / kappa;
  const double length = (cut < 1 ? std::min(end, 2 * std::asin(std::sqrt(cut))) : end) - start;
  if (length <= 0) return {};
  const auto drop = [&](double s) { return -2 * std::sin(start + 0.5 * s) * std::sin(0.5 * s); };
  const double integral = integrate(length, [&](double s) { return std::exp(kappa * drop(s)); });
  const double moment = integrate(length, [&](double s) { return drop(s) * std::exp(kappa * drop(s)); });
  return {std::log(integral) - 2 * kappa * base, moment / integral - 2 * base};
}

Arc joined(Arc a, Arc b) {
  if (a.log_integral < b.log_integral) std::swap(a, b);
  if (b.log_integral == -infinity) return a;
  const double weight = std::exp(b.log_integral - a.log_integral);
  return {a.log_integral + std::log1p(weight), (a.mean + weight * b.mean) / (1 + weight)};
}

}  // namespace

double skew_normal_tail(double z, double alpha) {
  if (std::isinf(z)) return z < 0 ? -infinity : 0;
  return z <= 0 ? left_skew_tail(-z, alpha) : std::log1p(-std::exp(left_skew_tail(z, -alpha)));
}

double von_mises_integral(double start, double end, double kappa, bool is_slope) {
  const double from = std::remainder(start, 2 * pi);
  const double to = from + (end - start);
  Arc arc;
  for (const double peak : {0.0, 2 * pi}) {
    for (const double side : {-1.0, 1.0}) {
      const double first = std::clamp(side * (from - peak), 0.0, pi);
      const double second = std::clamp(side * (to - peak), 0.0, pi);
      arc = joined(arc, falling_arc(std::min(first, second), std::max(first, second), kappa));
    }
  }
  return is_slope ? arc.mean : arc.log_integral;
}

}  // namespace jrjc::native

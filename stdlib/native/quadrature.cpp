// Integrals over an interval, by Boost's double exponential rules, chosen and split at zero as in Stan. The
// operands are the integral, its slopes in the arguments, the two limits, the arguments, the constants and
// the relative tolerance. The callback's state is the point and its distance from the nearer limit.

#include <algorithm>
#include <array>
#include <bit>
#include <boost/math/quadrature/exp_sinh.hpp>
#include <boost/math/quadrature/sinh_sinh.hpp>
#include <boost/math/quadrature/tanh_sinh.hpp>
#include <cmath>
#include <exception>
#include <limits>

#include "stdlib/native/blocks.h"
#include "stdlib/native/solvers.h"

namespace jrjc::native {
namespace {

namespace quadrature = boost::math::quadrature;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Leaves Boost's loops, which have no other way out.
struct Failure {
  const char* reason;
};

/// The integrand and its slopes. One pullback gives all of those at a node, and each is then integrated in
/// turn, so the nodes are remembered.
class Integrand {
 public:
  explicit Integrand(const BlockCall& call)
      : function_(call, call.operands[4], call.operands[5], 2, 1),
        slope_count_(call.operands[4].adjoints != nullptr ? count(call.operands[4]) : 0),
        nodes_(column_major(call.scratch->take(slope_count_ > 0 ? (slope_count_ + 3) * capacity : 0),
                            slope_count_ + 3, capacity)) {}

  [[nodiscard]] Index slope_count() const { return slope_count_; }

  /// Component 0 is the value, and the slopes follow.
  double operator()(double x, double complement, Index component) {
    const std::array state = {x, complement};
    double value = 0;
    if (slope_count_ == 0) {
      if (!function_.evaluate(0, state.data(), &value)) throw Failure{callback_failed};
      return value;
    }
    const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
    std::size_t place = ((bits(x) + 3 * bits(complement)) * 0x9e3779b97f4a7c15U) >> (64 - table_bits);
    for (; columns_[place] != 0; place = (place + 1) % columns_.size()) {
      const double* node = &nodes_(0, columns_[place]);
      if (node[0] == x && bits(node[1]) == bits(complement)) return node[2 + component];
    }
    if (!function_.linearize(0, state.data(), &value)) throw Failure{callback_failed};
    if (used_ + 1 < capacity) columns_[place] = static_cast<std::uint16_t>(++used_);
    double* node = &nodes_(0, columns_[place]);
    node[0] = x;
    node[1] = complement;
    node[2] = value;
    for (Index i = 0; i < slope_count_; ++i) {
      const double slope = function_.slopes().data[2 + i];
      // An integrand that has underflowed often has slopes of zero times infinity.
      node[3 + i] = value == 0 && std::isnan(slope) ? 0 : slope;
    }
    return node[2 + component];
  }

 private:
  /// Smooth integrands take one or two hundred nodes. Those past the capacity are computed again.
  static constexpr Index capacity = 512;
  static constexpr int table_bits = 10;

  BoundFunction function_;
  Index slope_count_;
  /// A column for each node: the state, the value and the slopes. Column 0 is for a node that is not kept.
  Dense nodes_;
  Index used_ = 0;
  /// An open hash table of the nodes' columns.
  std::array<std::uint16_t, std::size_t{1} << table_bits> columns_{};
};

/// A rule builds its table of nodes once, and extends it under a lock. It is never destroyed, since a host's
/// thread may be sampling while its process exits.
template <class Rule>
Rule& shared_rule() {
  static auto* const rule = new Rule;
  return *rule;
}

/// `has_complement` is false where either limit of the whole integral is infinite.
double integrate(Integrand& integrand, Index component, double a, double b, double tolerance,
                 bool has_complement) {
  if (a < 0 && b > 0 && !(std::isinf(a) && std::isinf(b))) {
    return integrate(integrand, component, a, 0, tolerance, has_complement) +
           integrate(integrand, component, 0, b, tolerance, has_complement);
  }
  const auto of_point = [&](double x) { return integrand(x, not_a_number, component); };
  const auto of_both = [&](double x, double complement) { return integrand(x, complement, component); };
  double error = 0;
  double norm = 0;
  double integral = 0;
  if (std::isinf(a) && std::isinf(b)) {
    integral = shared_rule<quadrature::sinh_sinh<double>>().integrate(of_point, tolerance, &error, &norm);
  } else if (std::isinf(a) || std::isinf(b)) {
    integral =
        shared_rule<quadrature::exp_sinh<double>>().integrate(of_point, a, b, tolerance, &error, &norm);
  } else {
    // On (-1, 1), where every version of Boost gives the error and the norm in the same units.
    const double half = 0.5 * b - 0.5 * a;
    const auto scaled = [&](double z, double z_complement) {
      const double complement = half * z_complement;
      const double x = (z < 0 ? a : b) - complement;
      if (has_complement) return of_both(x, complement);
      return x > a && x < b ? of_point(x) : 0.0;
    };
    integral =
        half * shared_rule<quadrature::tanh_sinh<double>>().integrate(scaled, tolerance, &error, &norm);
  }
  if (!(error <= tolerance * norm) || !std::isfinite(integral))
    throw Failure{"the solver could not integrate to the relative tolerance"};
  return integral;
}

const char* forward(const BlockCall& call) try {
  const auto [integral, slopes, lower, upper] = operands<4>(call);
  const double a = lower.values[0];
  const double b = upper.values[0];
  const double tolerance = call.operands[6].values[0];
  if (!(a <= b)) return "the lower limit must not be above the upper limit";
  if (a == b && std::isinf(a)) return "both limits are the same infinity";
  if (!(tolerance > 0)) return "the tolerance must be positive";
  integral.values[0] = 0;
  std::fill_n(slopes.values, count(slopes), 0.0);
  if (a == b) return nullptr;
  Integrand integrand(call);
  const bool is_bounded = std::isfinite(a) && std::isfinite(b);
  integral.values[0] = integrate(integrand, 0, a, b, tolerance, is_bounded);
  for (Index i = 0; i < integrand.slope_count(); ++i)
    slopes.values[i] = integrate(integrand, 1 + i, a, b, tolerance, is_bounded);
  return nullptr;
} catch (const Failure& failure) {
  return failure.reason;
} catch (const std::exception&) {
  return "the solver met a value of the integrand, or of its gradient, that is not finite";
}

void reverse(const BlockCall& call) {
  const auto [integral, slopes, lower, upper, arguments, constants] = operands<6>(call);
  const double weight = integral.adjoints[0];
  if (weight == 0) return;
  for (Index i = 0; arguments.adjoints != nullptr && i < count(arguments); ++i)
    arguments.adjoints[i] += weight * slopes.values[i];
  const BoundFunction function(call, arguments, constants, 2, 1);
  for (const auto& [limit, sign] : {std::pair(lower, -1.0), std::pair(upper, 1.0)}) {
    if (limit.adjoints == nullptr || std::isinf(limit.values[0])) continue;
    const std::array state = {limit.values[0], 0.0};
    double value = 0;
    limit.adjoints[0] += function.evaluate(0, state.data(), &value) ? sign * weight * value : not_a_number;
  }
}

}  // namespace

const BlockFunction integrate_1d{2, forward, reverse};

}  // namespace jrjc::native

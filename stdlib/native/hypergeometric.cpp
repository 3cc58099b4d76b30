// The generalised hypergeometric function and its slopes. Its series can cancel without limit, so it is
// summed in wider and wider arithmetic until two widths agree.

#include <algorithm>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cmath>
#include <exception>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "stdlib/native/blocks.h"

namespace jrjc::native {
namespace {

struct Settings {
  /// Between two widths. The wider has at least three more digits than the narrower.
  double agreement = 1e-10;
  /// Of what is left out of a sum, beside the sum.
  double truncation = 1e-17;
  /// Between two extrapolations to infinitely many terms.
  double extrapolation = 1e-13;
  /// About a second's work. A series that needs more has its argument within 2e-5 of the end of its range.
  int most_terms = 2'000'000;
};
constexpr Settings settings;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <unsigned Digits>
using Wide = boost::multiprecision::number<boost::multiprecision::cpp_bin_float<Digits>,
                                           boost::multiprecision::et_off>;

/// A number and its slope in one parameter.
template <class Real>
struct Dual {
  Real value = 0;
  Real slope = 0;

  Dual operator+(const Dual& y) const { return {value + y.value, slope + y.slope}; }
  Dual operator-(const Dual& y) const { return {value - y.value, slope - y.slope}; }
  Dual operator*(const Dual& y) const { return {value * y.value, slope * y.value + value * y.slope}; }
  Dual operator/(const Dual& y) const {
    const Real quotient = value / y.value;
    return {quotient, (slope - quotient * y.slope) / y.value};
  }
  Dual operator+(const Real& y) const { return {value + y, slope}; }
  Dual operator*(const Real& y) const { return {value * y, slope * y}; }

  [[nodiscard]] Real size() const {
    using std::abs;
    return abs(value) + abs(slope);
  }
  /// Whether it is lost beside `sum`, to that relative precision.
  [[nodiscard]] bool vanishes_beside(const Dual& sum, double precision) const {
    using std::abs;
    return abs(value) <= precision * abs(sum.value) && abs(slope) <= precision * sum.size();
  }
};

struct Problem {
  std::vector<double> upper, lower;
  double z;

  /// How fast the terms fall where |z| is 1: as the power -1 - excess of their number.
  [[nodiscard]] double excess() const {
    return std::reduce(lower.begin(), lower.end()) - std::reduce(upper.begin(), upper.end());
  }
};

template <class Real>
class Series {
 public:
  using Number = Dual<Real>;

  /// `seeded` counts through the upper and then the lower parameters. Past them, there is no slope.
  Series(const Problem& problem, std::size_t seeded) : z_(problem.z) {
    for (const double a : problem.upper) upper_.push_back({a, upper_.size() == seeded ? Real(1) : Real(0)});
    for (const double b : problem.lower)
      lower_.push_back({b, upper_.size() + lower_.size() == seeded ? Real(1) : Real(0)});
    for (const double b : problem.lower) settled_ = std::max(settled_, 1 - b);
    for (const double a : problem.upper) {
      if (a <= 0 && a == std::floor(a)) is_polynomial_ = true;
    }
  }

  [[nodiscard]] std::optional<Number> evaluate() const {
    const bool has_edge = upper_.size() == lower_.size() + 1;
    const bool is_gauss = has_edge && upper_.size() == 2;
    if (is_gauss && std::abs(z_) > 0.75 && z_ < 1 && !(is_polynomial_ && !has_slope())) return continued();
    return has_edge && std::abs(z_) == 1 ? extrapolated() : summed(upper_, lower_, z_);
  }

 private:
  using Numbers = std::vector<Number>;

  [[nodiscard]] bool has_slope() const {
    return std::ranges::any_of(upper_, [](const Number& a) { return a.slope != 0; });
  }

  /// Term k + 1 over term k.
  static Number ratio(const Numbers& upper, const Numbers& lower, double z, int k) {
    Number numerator{z};
    Number denominator{Real(k + 1)};
    for (const Number& a : upper) numerator = numerator * (a + Real(k));
    for (const Number& b : lower) denominator = denominator * (b + Real(k));
    return numerator / denominator;
  }

  [[nodiscard]] std::optional<Number> summed(const Numbers& upper, const Numbers& lower, double z) const {
    const double last_ratio = upper.size() > lower.size() ? std::abs(z) : 0;
    Number term{1};
    Number sum = term;
    for (int k = 0; k < settings.most_terms; ++k) {
      const Number step = ratio(upper, lower, z, k);
      term = term * step;
      sum = sum + term;
      if (term.size() == 0) return sum;
      if (!(term.size() <= std::numeric_limits<Real>::max())) break;
      // The terms can rise again until each lower parameter has passed zero.
      const double room = 1 - std::max(std::abs(static_cast<double>(step.value)), last_ratio);
      if (k >= settled_ && room > 0 && term.vanishes_beside(sum, settings.truncation * room)) return sum;
    }
    return std::nullopt;
  }

  /// Richardson's extrapolation, where |z| is 1. What n terms leave out is a series in the known powers of n.
  [[nodiscard]] std::optional<Number> extrapolated() const {
    Number power{z_ < 0 ? Real(1) : Real(0)};
    for (const Number& a : upper_) power = power - a;
    for (const Number& b : lower_) power = power + b;
    // Boost's own `exp` and `log` would compute their constants at every start of the program.
    const auto log_two = static_cast<Real>(std::numbers::ln2_v<long double>);
    const auto growth = static_cast<Real>(std::exp2(static_cast<long double>(power.value)));
    Number term{1};
    Number sum;
    Numbers row;
    int k = 0;
    for (int count = 32; count < settings.most_terms; count *= 2) {
      for (; k < count; ++k) {
        sum = sum + term;
        if (term.size() != 0) term = term * ratio(upper_, lower_, z_, k);
      }
      if (term.size() == 0) return sum;
      if (count < 4 * settled_) continue;
      const Number before = row.empty() ? Number{} : row.back();
      Number estimate = sum;
      Number factor{growth, growth * log_two * power.slope};
      for (Number& earlier : row) {
        const Number next = estimate + (estimate - earlier) / (factor + Real(-1));
        earlier = std::exchange(estimate, next);
        factor = factor * Real(2);
      }
      row.push_back(estimate);
      if (row.size() > 2 && (estimate - before).vanishes_beside(estimate, settings.extrapolation))
        return estimate;
    }
    return std::nullopt;
  }

  /// Gauss's function, by Taylor steps along its differential equation. Each goes half the way to a
  /// singularity.
  [[nodiscard]] std::optional<Number> continued() const {
    const Number& a = upper_[0];
    const Number& b = upper_[1];
    const Number& c = lower_[0];
    double z = std::copysign(0.5, z_);
    const auto start = summed(upper_, lower_, z);
    const auto shifted = summed({a + Real(1), b + Real(1)}, {c + Real(1)}, z);
    if (!start || !shifted) return std::nullopt;
    Number value = *start;
    Number derivative = *shifted * a * b / c;
    while (z != z_) {
      const double next = z_ > 0 ? std::min(z_, 0.5 * (1 + z)) : std::max(z_, 1.5 * z);
      const Real x = z;
      const Real step = Real(next) - x;
      const Real scale = step / (x * (1 - x));
      const Number friction = c - (a + b + Real(1)) * x;
      Number earlier = value;
      Number term = derivative * step;
      value = earlier + term;
      derivative = term;
      for (int n = 0; n < 4 || !earlier.vanishes_beside(value, settings.truncation / n) ||
                      !term.vanishes_beside(value, settings.truncation / n);
           ++n) {
        if (n == settings.most_terms || !(term.size() <= std::numeric_limits<Real>::max()))
          return std::nullopt;
        const Number force = (a + Real(n)) * (b + Real(n)) * earlier * (step / (n + 1));
        earlier = term;
        term = (force - (friction + (1 - 2 * x) * n) * term) * (scale / (n + 2));
        value = value + term;
        derivative = derivative + term * Real(n + 2);
      }
      derivative = derivative * (1 / step);
      z = next;
    }
    return value;
  }

  Numbers upper_, lower_;
  double z_;
  double settled_ = 0;
  bool is_polynomial_ = false;
};

template <class Real>
std::optional<Dual<double>> evaluate_in(const Problem& problem, std::size_t seeded) {
  const auto result = Series<Real>(problem, seeded).evaluate();
  if (!result) return std::nullopt;
  return Dual<double>{static_cast<double>(result->value), static_cast<double>(result->slope)};
}

/// NaN if it cannot be had.
Dual<double> evaluate(const Problem& problem, std::size_t seeded) {
  std::optional<Dual<double>> last = evaluate_in<double>(problem, seeded);
  for (const auto wider :
       {evaluate_in<long double>, evaluate_in<Wide<50>>, evaluate_in<Wide<150>>, evaluate_in<Wide<450>>}) {
    const std::optional<Dual<double>> next = wider(problem, seeded);
    // Rounding is what keeps an extrapolation from settling. Any other sum would fail again, and slowly.
    if (!next && !last && (std::abs(problem.z) != 1 || wider != evaluate_in<long double>)) break;
    if (next && last && (*next - *last).vanishes_beside(*next, settings.agreement)) return *next;
    last = next;
  }
  return {not_a_number, not_a_number};
}

/// The least n for which -n is among the parameters, or infinity.
double first_zero(const std::vector<double>& parameters) {
  double least = std::numeric_limits<double>::infinity();
  for (const double x : parameters) {
    if (x <= 0 && x == std::floor(x)) least = std::min(least, -x);
  }
  return least;
}

bool converges(const Problem& problem) {
  const std::size_t p = problem.upper.size();
  const std::size_t q = problem.lower.size();
  if (p <= q || problem.z == 0 || std::isfinite(first_zero(problem.upper))) return true;
  if (p > q + 1) return false;
  if (p == 2 && problem.z < 1) return true;
  return std::abs(problem.z) < 1 || (std::abs(problem.z) == 1 && problem.excess() > (problem.z > 0 ? 0 : -1));
}

constexpr std::size_t unseeded = std::numeric_limits<std::size_t>::max();

double slope_in_argument(Problem problem) {
  double factor = 1;
  for (double& a : problem.upper) factor *= a++;
  for (double& b : problem.lower) factor /= b++;
  if (factor == 0) return 0;
  return converges(problem) ? factor * evaluate(problem, unseeded).value : not_a_number;
}

const char* forward(const BlockCall& call) try {
  const auto [results, a, b, z] = operands<4>(call);
  const Problem problem{{a.values, a.values + a.rows}, {b.values, b.values + b.rows}, z.values[0]};
  const double pole = first_zero(problem.lower);
  if (std::isfinite(pole) && pole <= first_zero(problem.upper))
    return "a lower parameter is zero or a negative integer, and the series reaches it";
  if (!converges(problem)) return "the series does not converge for these arguments";
  std::fill_n(results.values, results.rows, 0.0);
  results.values[0] = evaluate(problem, unseeded).value;
  if (!std::isfinite(results.values[0])) return "the series could not be summed";
  const std::size_t count = problem.upper.size() + problem.lower.size();
  for (std::size_t i = 0; i < count; ++i) {
    if ((i < problem.upper.size() ? a : b).adjoints != nullptr)
      results.values[1 + i] = evaluate(problem, i).slope;
  }
  if (z.adjoints != nullptr) results.values[1 + count] = slope_in_argument(problem);
  return nullptr;
} catch (const std::exception&) {
  return "the series could not be summed";
}

void reverse(const BlockCall& call) {
  const Operand& results = call.operands[0];
  if (results.adjoints[0] == 0) return;
  const double* slope = results.values + 1;
  for (const Operand& input : std::span(call.operands + 1, 3)) {
    for (std::int64_t i = 0; i < input.rows; ++i, ++slope) {
      if (input.adjoints != nullptr) input.adjoints[i] += results.adjoints[0] * *slope;
    }
  }
}

}  // namespace

const BlockFunction hypergeometric_series{1, forward, reverse};

}  // namespace jrjc::native

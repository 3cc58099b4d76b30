// The Wiener distribution's functions that have no closed form, as integrals of its density over the decision
// time and the starting point. The integrands are positive, so both tails keep their relative accuracy.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "stdlib/native/blocks.h"
#include "stdlib/native/unimodal_integral.h"

namespace jrjc::native {
namespace {

using std::numbers::pi;

/// The positions of the inputs, and of the slopes in them.
enum Input : std::uint8_t { Time, Separation, Start, Drift, DriftScale, StartRange, TimeRange, InputCount };
using Inputs = std::array<double, InputCount>;
using Term = LogTerm<InputCount>;

struct Passage {
  double log_density, in_time, in_distance;
};

/// Of leaving the unit interval at time `u` through the end at distance `w`, with no drift. The series are
/// those of `standard_passage` in wiener.stan.
Passage standard_passage(double u, double w) {
  double sum = 0;
  double in_time = 0;
  double in_distance = 0;
  if (u < 0.35) {
    const double rate = 1 / u;
    const double p = std::exp(-2 * (1 - w) * rate);
    const double q = std::exp(-2 * (1 + w) * rate);
    const double p3 = p * p * p;
    const double q3 = q * q * q;
    double image = w - 6;
    for (const double weight : {p3 * p3 * q3, p3 * q, p, 1.0, q, p * q3}) {
      sum += image * weight;
      in_time += image * image * image * weight;
      in_distance += (1 - image * image * rate) * weight;
      image += 2;
    }
    return {std::log(sum * rate * std::sqrt(rate / (2 * pi))) - 0.5 * w * w * rate,
            (0.5 * rate * in_time / sum - 1.5) * rate, in_distance / sum};
  }
  const double decay = -0.5 * pi * pi * u;
  const double p = std::exp(decay);
  const double first_sine = std::sin(pi * std::min(w, 1 - w));
  const double first_cosine = std::cos(pi * w);
  double sine = first_sine;
  double cosine = first_cosine;
  double weight = 1;
  double ratio = p;
  for (const double k : {1.0, 2.0, 3.0, 4.0}) {
    sum += k * weight * sine;
    in_time += k * k * k * weight * sine;
    in_distance += k * k * weight * cosine;
    ratio *= p * p;
    weight *= ratio;
    const double next_sine = sine * first_cosine + cosine * first_sine;
    cosine = cosine * first_cosine - sine * first_sine;
    sine = next_sine;
  }
  return {std::log(pi * sum) + decay, -0.5 * pi * pi * in_time / sum, pi * in_distance / sum};
}

/// At decision time `t`, for a fixed starting point.
Term density(const Inputs& x, double t) {
  const double a = x[Separation];
  const double v = x[Drift];
  const double variance = x[DriftScale] * x[DriftScale];
  const double distance = a * (1 - x[Start]);
  const double u = t / (a * a);
  const Passage standard = standard_passage(u, 1 - x[Start]);
  const double shrinkage = 1 / (1 + variance * t);
  // The mean drift of the paths that end at this time, and how far the mean of all falls short of the end.
  const double drift = (v + variance * distance) * shrinkage;
  const double shortfall = (distance - v * t) * shrinkage;

  Term term{standard.log_density + std::log(std::sqrt(shrinkage) / (a * a)) +
            (0.5 * variance * distance * distance + v * (distance - 0.5 * v * t)) * shrinkage};
  term.slopes[Time] = standard.in_time / (a * a) - 0.5 * (variance * shrinkage + drift * drift);
  term.slopes[Separation] = (drift * distance - 2 * (1 + u * standard.in_time)) / a;
  term.slopes[Start] = -standard.in_distance - drift * a;
  term.slopes[Drift] = shortfall;
  term.slopes[DriftScale] = x[DriftScale] * (shortfall * shortfall - t * shrinkage);
  return term;
}

/// The mean of `weight(share)` times the density, over non-decision times that add `share` of their range.
/// The variable is the logarithm of the decision time over its greatest value.
template <class Weight>
Term over_window(const Inputs& x, const Weight& weight) {
  const double t = x[Time];
  const double range = x[TimeRange];
  const auto integrand = [&](double log_ratio) {
    const double change = std::expm1(log_ratio);
    const double share = std::min(-t * change / range, 1.0);
    Term term = density(x, t * std::exp(log_ratio));
    term.log_value += log_ratio + std::log(weight(share) * t / range);
    term.slopes[TimeRange] = -share * term.slopes[Time];
    return term;
  };
  return range < t ? integrate_between(integrand, std::log1p(-range / t), 0)
                   : integrate_from(integrand, 0, -1);
}

Term window_density(const Inputs& x) {
  if (x[TimeRange] > 0) return over_window(x, [](double) { return 1.0; });
  Term term = density(x, x[Time]);
  term.slopes[TimeRange] = -0.5 * term.slopes[Time];
  return term;
}

/// The mass before the time if `side` is -1, and after it if 1.
Term tail(const Inputs& x, double side) {
  const double range = x[TimeRange];
  const auto integrand = [&](double log_time) {
    Term term = density(x, std::exp(log_time));
    term.log_value += log_time;
    return term;
  };
  // Decision times beyond `end` count whatever the non-decision time. Those in the window count in part.
  const double end = side < 0 ? x[Time] - range : x[Time];
  Term mass = end > 0 ? integrate_from(integrand, std::log(end), side) : Term{};
  const Term at_time = window_density(x);
  double log_moment = at_time.log_value - std::numbers::ln2;
  if (range > 0) {
    Term part = over_window(x, [](double share) { return share; });
    log_moment = part.log_value;
    if (side > 0) part = over_window(x, [](double share) { return 1 - share; });
    part.log_value += std::log(range);
    mass = combined(mass, part);
  }
  mass.slopes[Time] = -side * std::exp(at_time.log_value - mass.log_value);
  mass.slopes[TimeRange] = side * std::exp(log_moment - mass.log_value);
  return mass;
}

const char* forward(const BlockCall& call) {
  const auto [results, inputs, side] = operands<3>(call);
  Inputs x{};
  std::copy_n(inputs.values, x.size(), x.begin());
  const auto at_offset = [&x, direction = side.values[0]](double offset) {
    Inputs moved = x;
    moved[Start] += offset * x[StartRange];
    Term term = direction == 0 ? window_density(moved) : tail(moved, direction);
    term.slopes[StartRange] = offset * term.slopes[Start];
    return term;
  };
  const Term total = x[StartRange] > 0 ? integrate_between(at_offset, -0.5, 0.5) : at_offset(0);
  results.values[0] = total.log_value;
  std::ranges::copy(total.slopes, results.values + 1);
  return std::isnan(total.log_value) ? "the integral over the trials could not be computed" : nullptr;
}

void reverse(const BlockCall& call) {
  const auto [results, inputs] = operands<2>(call);
  if (inputs.adjoints == nullptr || results.adjoints[0] == 0) return;
  for (int i = 0; i < InputCount; ++i) inputs.adjoints[i] += results.adjoints[0] * results.values[1 + i];
}

}  // namespace

const BlockFunction wiener_integral{1, forward, reverse};

}  // namespace jrjc::native

// The forward and backward algorithms on the log scale, where a state keeps its probability however small it
// becomes. With a transition of zero, a later observation may leave only that state.

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "stdlib/native/blocks.h"
#include "stdlib/native/dense.h"

namespace jrjc::native {
namespace {

using Vector = std::span<double>;

constexpr double impossible = -std::numeric_limits<double>::infinity();

Vector take_vector(Scratch& scratch, Index size) {
  return {scratch.take(size), static_cast<std::size_t>(size)};
}

/// Weights of the states, as logarithms and as numbers that sum to one.
struct Weights {
  Weights(Scratch& scratch, Index states)
      : logs(take_vector(scratch, states)), plain(take_vector(scratch, states)) {}

  /// Sets them in proportion to `exp(log_weight(state))`, and returns the log of the sum of those.
  template <class LogWeight>
  double assign(LogWeight log_weight) const {
    double largest = impossible;
    for (Index k = 0; k < std::ssize(logs); ++k) {
      logs[k] = log_weight(k);
      largest = std::max(largest, logs[k]);
    }
    const double shift = std::isinf(largest) ? 0 : largest;
    double total = 0;
    for (Index k = 0; k < std::ssize(logs); ++k) {
      logs[k] -= shift;
      plain[k] = logs[k] == 0 ? 1 : std::exp(logs[k]);
      total += plain[k];
    }
    const double log_total = std::log(total);
    for (Index k = 0; k < std::ssize(logs); ++k) {
      logs[k] -= log_total;
      plain[k] /= total;
    }
    return shift + log_total;
  }

  /// The log of their product with a column of probabilities.
  [[nodiscard]] double log_product(const Dense& probabilities, Index column) const {
    // Beside a sum this large, the terms that have underflowed are below rounding error.
    constexpr double ample = 1e-200;
    double total = 0;
    for (Index k = 0; k < probabilities.rows; ++k) total += plain[k] * probabilities(k, column);
    if (total > ample) return std::log(total);

    const auto log_term = [&](Index k) {
      return probabilities(k, column) > 0 ? logs[k] + std::log(probabilities(k, column)) : impossible;
    };
    double largest = impossible;
    for (Index k = 0; k < probabilities.rows; ++k) largest = std::max(largest, log_term(k));
    if (largest == impossible) return impossible;
    total = 0;
    for (Index k = 0; k < probabilities.rows; ++k) total += std::exp(log_term(k) - largest);
    return largest + std::log(total);
  }

  Vector logs;
  Vector plain;
};

const char* marginal_forward(const BlockCall& call) {
  const auto [log_density, predictions, emissions, transitions, initial] = operands<5>(call);
  const Dense log_predicted = values(predictions);
  const Dense log_emitted = values(emissions);
  const Weights filtered(*call.scratch, emissions.rows);
  double& total = log_density.values[0];
  total = 0;
  for (Index t = 0; t < emissions.columns; ++t) {
    for (Index k = 0; k < emissions.rows; ++k) {
      log_predicted(k, t) =
          t == 0 ? std::log(initial.values[k]) : filtered.log_product(values(transitions), k);
    }
    total += filtered.assign([&](Index k) { return log_predicted(k, t) + log_emitted(k, t); });
  }
  return nullptr;
}

/// From the last time to the first, calls `visit(t, smoothed, future, log_scale)`. `smoothed` holds the
/// states' probabilities given every observation. `future` times `exp(log_scale)` is the derivative of the
/// log density in their probabilities given those before `t`.
template <class Visit>
void sweep_backward(const Dense& log_predicted, const Dense& log_emitted, const Dense& transitions,
                    Scratch& scratch, Visit visit) {
  const Index states = log_emitted.rows;
  const Weights future(scratch, states);
  const Weights smoothed(scratch, states);
  const Vector log_later = take_vector(scratch, states);
  std::ranges::fill(log_later, 0);
  for (Index t = log_emitted.columns - 1; t >= 0; --t) {
    future.assign([&](Index k) { return log_emitted(k, t) + log_later[k]; });
    const double log_total = smoothed.assign([&](Index k) { return log_predicted(k, t) + future.logs[k]; });
    visit(t, smoothed, future, -log_total);
    for (Index k = 0; k < states; ++k) log_later[k] = future.log_product(transitions.transposed(), k);
  }
}

/// A derivative below the exponential of this leaves room for further factors.
constexpr double large_exponent = 300;

/// The derivative in a probability, from its logarithm. In a probability of zero it may be past any double,
/// and is held finite so that the chain rule's factor of zero cancels it.
double derivative_in(double probability, double log_derivative) {
  return std::exp(probability == 0 ? std::min(log_derivative, large_exponent) : log_derivative);
}

void marginal_reverse(const BlockCall& call) {
  const auto [log_density, predictions, emissions, transitions, initial] = operands<5>(call);
  const double weight = log_density.adjoints[0];
  if (weight == 0) return;
  const Dense log_predicted = values(predictions);
  const Dense log_emitted = values(emissions);
  const Weights filtered(*call.scratch, emissions.rows);
  const auto visit = [&](Index t, const Weights& smoothed, const Weights& future, double log_scale) {
    for (Index k = 0; k < emissions.rows; ++k) {
      if (emissions.adjoints) adjoints(emissions)(k, t) += weight * smoothed.plain[k];
      if (t == 0 && initial.adjoints)
        initial.adjoints[k] += weight * derivative_in(initial.values[k], future.logs[k] + log_scale);
    }
    if (t == 0 || !transitions.adjoints) return;
    filtered.assign([&](Index k) { return log_predicted(k, t - 1) + log_emitted(k, t - 1); });
    const bool can_factor = log_scale < large_exponent;
    const double scale = std::exp(std::min(log_scale, large_exponent));
    adjoints(transitions).for_each([&](Index i, Index j) {
      adjoints(transitions)(i, j) +=
          weight * (can_factor ? scale * filtered.plain[i] * future.plain[j]
                               : derivative_in(values(transitions)(i, j),
                                               filtered.logs[i] + future.logs[j] + log_scale));
    });
  };
  sweep_backward(log_predicted, log_emitted, values(transitions), *call.scratch, visit);
}

const char* smooth(const BlockCall& call) {
  const auto [probabilities, predictions, emissions, transitions] = operands<4>(call);
  sweep_backward(values(predictions), values(emissions), values(transitions), *call.scratch,
                 [&](Index t, const Weights& smoothed, const Weights& /*future*/, double /*log_scale*/) {
                   std::ranges::copy(smoothed.plain, &values(probabilities)(0, t));
                 });
  return nullptr;
}

}  // namespace

const BlockFunction hmm_log_marginal{2, marginal_forward, marginal_reverse};
const BlockFunction hmm_smooth{1, smooth, nullptr};

}  // namespace jrjc::native

#pragma once

// The tail of importance weights as a generalised Pareto distribution, fitted as R's loo package does it.

#include <cstddef>
#include <optional>
#include <span>

namespace jrjc {

struct Pareto {
  double shape, scale;

  [[nodiscard]] double quantile(double probability) const;
};

/// The estimate of Zhang and Stephens (2009), with the shape drawn towards 0.5 as if by ten more values.
/// `excesses` are ascending, and in units of the largest weight. Nothing if they are too few or all equal.
std::optional<Pareto> fit_pareto(std::span<const double> excesses);

/// How many of the largest weights of so many independent draws are the tail.
std::size_t pareto_tail_length(std::size_t draws);

/// The shape of that tail, or NaN where there is none to fit. A log weight may be minus infinity.
double pareto_k(std::span<const double> log_weights);

/// The shape above which an estimate from so many draws cannot be trusted.
double pareto_k_threshold(std::size_t draws);

}  // namespace jrjc

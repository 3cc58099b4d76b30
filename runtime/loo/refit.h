#pragma once

#include <optional>
#include <span>

#include "jrjc/summary.h"
#include "runtime/loo/likelihood.h"

namespace jrjc::loo {

/// About how many gradients `refit` takes.
inline constexpr double gradients_of_refit = 4e4;

/// The log predictive density of one observation given the others, from new draws without it. `start` is a
/// draw of the whole posterior. Nothing if no estimate could be trusted.
std::optional<Estimate> refit(const SpaceModel& model, Likelihood& likelihood, std::size_t observation,
                              std::span<const double> start, Random& random,
                              const std::atomic<bool>* interrupt);

}  // namespace jrjc::loo

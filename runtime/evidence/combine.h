#pragma once

#include <span>

#include "jrjc/summary.h"

namespace jrjc {

/// How many standard errors apart two estimates must be before they are said to disagree.
inline constexpr double disagreement = 4.5;
/// Beyond this MCSE, the posterior and its fit overlap too little for bridge sampling to know its own error.
inline constexpr double largest_trusted_error = 0.25;
/// With a larger share of divergent transitions, a chain may have missed a part of the mass.
inline constexpr double tolerated_divergences = 0.01;

struct CombinedEstimate {
  Estimate estimate;
  bool runs_disagree = false;
};

/// The mean of one or more independent estimates. Its error is the one that they claim, unless they are
/// spread more widely than that allows.
CombinedEstimate combine(std::span<const Estimate> estimates);

}  // namespace jrjc

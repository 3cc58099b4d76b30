#pragma once

// Local optimisation, and Laplace's approximation where it ends.

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "runtime/approx/mixture.h"
#include "runtime/search/landscape.h"

namespace jrjc::search {

struct Peak {
  /// About its highest point. It is in the domain.
  Gaussian fit;
  double height = 0;
  /// Laplace's estimate.
  double log_mass = 0;
  /// Whether the gradient vanishes. It does not at an edge or a kink, or in the neck of a funnel.
  bool is_stationary = false;
};

struct ClimbOptions {
  /// No direction is taken to be flatter than this. In scores of the prior it is 1.
  double least_curvature = 1;
  /// As for Landscape::height.
  double less_prior = 0;
  /// Asked now and then, within the domain, whether the climb is to be given up.
  std::function<bool(std::span<const double> scores, double height)> is_known;
};

/// By BFGS. Nothing if it was given up, or the landscape is not finite at `start`.
std::optional<Peak> climb(Landscape& landscape, std::span<const double> start, const ClimbOptions& options);

/// The inverse of the curvature at `scores` along some of them, made positive definite. It has a row
/// for every score, with zeros for the others.
std::vector<double> inverse_curvature(Landscape& landscape, std::span<const double> scores,
                                      std::span<const std::size_t> along);

}  // namespace jrjc::search

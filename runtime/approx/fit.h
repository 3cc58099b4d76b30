#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/approx/mixture.h"
#include "runtime/kernels/state.h"

namespace jrjc {

/// Consecutive states of a chain within one model.
struct PosteriorSample {
  /// One after another. Gradients are used if every point has one.
  std::vector<double> points, gradients;
  std::vector<double> log_densities;

  [[nodiscard]] std::size_t size() const { return log_densities.size(); }
  [[nodiscard]] bool fits(std::size_t dimension) const {
    return points.size() == size() * dimension && gradients.size() <= points.size();
  }
  void add(const State& state);
  void transfer(Archive& archive) { archive(points, gradients, log_densities); }
};

/// An approximation of the part of a posterior that a sample came from.
struct Fit {
  Mixture mixture;
  /// A rough log of that part's unnormalised mass.
  double log_mass = 0;
  /// The mixture's log density is above this at most points of that part.
  double bulk_level = 0;
  /// The mean and the standard deviation, over that part, of the log ratio of the posterior to the mixture.
  double mean_ratio = 0, ratio_sd = 0;
  /// The same of the posterior's log density.
  double height = 0, height_sd = 0;

  void transfer(Archive& archive) {
    archive(mixture, log_mass, bulk_level, mean_ratio, ratio_sd, height, height_sd);
  }
};

/// Tries a diagonal Gaussian, full ones and mixtures, and keeps what best predicts the last third of the
/// sample from the rest. `sample` has six points or more. `order` is as in Mixture, and not empty.
Fit fit_posterior(const PosteriorSample& sample, const std::vector<std::size_t>& order);

/// `mean_ratio` overstates the log mass by the divergence of the fit, which for a short or drifting sample in
/// many dimensions is in the hundreds. At draws of the fit the ratio understates it, so this sets `log_mass`
/// between.
void weigh(Fit& fit, Density& density, Random& random);

/// Links each coordinate whose gradient grows or shrinks with another coordinate. A link is the regression of
/// that gradient on the terms of its normal's score, which is exact for a normal hierarchy and so holds also
/// in the neck of a funnel that the sample never entered. Empty if there is no funnel, or no gradients.
Noncentring fit_noncentring(const PosteriorSample& sample);
/// The sample in those coordinates. Every point has a gradient.
PosteriorSample noncentred(PosteriorSample sample, const Noncentring& noncentring);

/// An approximate distribution of some coordinates given all the others: `residual + slopes (point -
/// centre)`.
struct ConditionalNormal {
  std::vector<double> centre;
  /// A row for each of those coordinates, with zeros in their own columns. Empty if all are zero.
  std::vector<double> slopes;
  Mixture residual;
};

/// From the Gaussian that has the mean and covariance of `mixture`, which has no non-centring.
ConditionalNormal condition(const Mixture& mixture, std::span<const std::size_t> coordinates);

/// Of a square matrix. Minus infinity if it is singular.
double log_abs_determinant(std::span<const double> matrix, std::size_t size);

}  // namespace jrjc

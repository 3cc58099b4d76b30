#pragma once

#include <span>
#include <vector>

#include "runtime/kernels/nuts.h"
#include "runtime/latent/transport.h"

namespace jrjc {

/// Markov steps in a Transport's coordinates, in which the scales and the standardised latent coordinates are
/// about independent. Each leaves the model's posterior invariant.
class LatentMoves {
 public:
  /// `transport` must outlive it.
  explicit LatentMoves(Transport& transport);

  /// Starts from the state, and writes back where the moves have led.
  void load(const State& state);
  void store(State& state) const;

  /// To a draw of the whole approximation, or of the scales alone. Each returns the probability of accepting.
  double redraw(Random& random);
  double redraw_scales(Random& random);
  /// Hamiltonian Monte Carlo in the latent coordinates, with the Gaussian part of the flow solved exactly
  /// (Shahbaba, Lan, Johnson and Neal 2014). A quarter turn is an independent draw.
  StepInfo turn_latent(double step_angle, Random& random);
  /// NUTS in the scales. Unless the fit is frozen it runs on Laplace's approximation of their marginal, and
  /// its end is then a proposal (Liu 2001, section 9.4). If the fit has a joint walk, it is that instead.
  StepInfo walk_scales(double step_size, int max_depth, Random& random);

  [[nodiscard]] const Transport::Place& place() const { return place_; }
  /// The log density of the scales, as far as the latent coordinates are standard normal.
  [[nodiscard]] double log_marginal() const { return log_marginal_at(place_, log_density_); }
  /// Of the model's log density, after `turn_latent`.
  [[nodiscard]] std::span<const double> gradient() const { return gradient_; }

 private:
  class ScaleDensity;

  static double log_marginal_at(const Transport::Place& place, double log_density);
  /// Moves to `proposed` by the ratio of the log marginals, plus `log_ratio`. Returns the probability.
  double consider(Transport::Place proposed, double log_ratio, Random& random);
  StepInfo walk_jointly(Random& random);
  double propose_scales(std::vector<double> standard, Random& random);

  Transport& transport_;
  Transport::Place place_;
  double log_density_ = 0;
  std::vector<double> gradient_;
  Nuts nuts_;
  Metric metric_;
};

}  // namespace jrjc

#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "runtime/latent/hessian_basis.h"
#include "runtime/latent/latent_block.h"
#include "runtime/latent/sparse_cholesky.h"

namespace jrjc {

/// The Gaussian at the mode of the latent coordinates, given the scales.
struct LatentGaussian {
  /// In all coordinates: the scales and the mode.
  std::vector<double> point;
  /// Of the precision.
  SparseCholesky::Factor factor;
  /// Laplace's approximation of the scales' marginal log density, less a constant.
  double log_marginal = -std::numeric_limits<double>::infinity();

  void transfer(Archive& archive) { archive(point, factor, log_marginal); }
};

/// Laplace's method for the latent block of a compiled model. No result depends on earlier calls.
class Laplace {
 public:
  /// Both must outlive it.
  Laplace(Density& density, const LatentBlock& block);

  [[nodiscard]] const LatentBlock& block() const { return block_; }
  [[nodiscard]] const SparseCholesky& cholesky() const { return cholesky_; }

  /// Newton's method from `start`. The Hessian is taken within `tolerance` of the mode, as a squared number
  /// of standard deviations. Nothing if no mode is found. `guide` may be the factor at nearby scales, with
  /// which the first steps need no Hessian.
  std::optional<LatentGaussian> condition(std::vector<double> start, double tolerance,
                                          const SparseCholesky::Factor& guide = {});
  /// Of `log_marginal` in the scales (Kristensen, Nielsen, Berg, Skaug and Bell 2016), if it is finite.
  std::optional<std::vector<double>> marginal_gradient(const LatentGaussian& at);
  /// For each scale in turn, the derivatives of the mode in it. Empty if they are not finite.
  std::vector<double> mode_slopes(const LatentGaussian& at);

  [[nodiscard]] Density& density() const { return density_; }
  /// For what is done with `density` itself.
  void add_work(double gradients) { work_ += gradients; }

  // The density's own two functions, counted in `work`.
  double log_density(std::span<const double> point);
  double log_density_gradient(std::span<const double> point, std::span<double> gradient);

  /// All that it has done, and one Hessian with its factor, in about the time of a gradient.
  [[nodiscard]] double work() const { return work_; }
  [[nodiscard]] double hessian_work() const;

 private:
  enum class Curvature : std::uint8_t { Undefined, Damped, Exact };

  [[nodiscard]] double colouring_work() const;
  [[nodiscard]] std::vector<double> sheared_point(const LatentGaussian& at) const;
  bool factorise_negated(LatentGaussian& at);
  Curvature factorise(LatentGaussian& at);
  /// Sets `step_` from `gradient_`, and returns its squared length in standard deviations.
  double aim(const SparseCholesky::Factor& factor);
  /// Moves along `step_`, or a part of it. Returns false if no part gains anything.
  bool advance(LatentGaussian& at, double& log_density);

  /// Takes steps by `guide` while those gain enough.
  void approach(LatentGaussian& at, double& log_density, const SparseCholesky::Factor& guide,
                double tolerance);

  Density& density_;
  SecondDerivatives& derivatives_;
  const LatentBlock& block_;
  ShearedDerivatives sheared_;
  ColouredHessian hessian_;
  std::optional<HessianBasis> basis_;
  SparseCholesky cholesky_;
  double factor_work_, work_ = 0;
  std::vector<double> entries_, gradient_, step_, trial_;
};

}  // namespace jrjc

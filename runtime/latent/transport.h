#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/approx/approximation.h"
#include "runtime/latent/latent_fit.h"

namespace jrjc {

/// A LatentFit as a change of coordinates, from the scales and a standard normal to a point of the model, and
/// as an approximation of the posterior. It is a bijection whatever the fit, so the model's own density
/// corrects it exactly. It remembers recent results, but none depends on them.
class Transport final : public Approximation {
 public:
  /// The map at one value of the scales.
  struct Frame {
    std::vector<double> scales;
    /// Where the anchor's factor serves, `factor` is empty and `log_marginal` is not finite.
    LatentGaussian conditional;
    Reshaping::Frame shapes;
    double log_determinant = 0;
  };

  /// A point in both coordinates.
  struct Place {
    std::shared_ptr<const Frame> frame;
    std::vector<double> standard, point;
    /// Of `point` in `standard`.
    double log_jacobian = 0;
  };

  /// `density` must outlive it. `order` is as in Mixture.
  Transport(Density& density, std::shared_ptr<const LatentFit> fit, std::span<const std::size_t> order);

  [[nodiscard]] const LatentFit& fit() const { return *fit_; }
  [[nodiscard]] Laplace& laplace() { return laplace_; }

  std::shared_ptr<const Frame> frame_at(std::span<const double> scales);
  [[nodiscard]] Place place_at(std::shared_ptr<const Frame> frame, std::vector<double> standard) const;
  /// The result lasts until the next call of this or of an Approximation's function.
  const Place& locate(std::span<const double> point);

  /// From the gradient of the log density at the place, gives that in the whitened coordinates, before
  /// reshaping.
  [[nodiscard]] std::vector<double> whiten_gradient(const Frame& frame,
                                                    std::span<const double> gradient) const;
  /// The same in `standard`, with the Jacobian. If the fit is frozen, `scale_gradient` may be given too.
  [[nodiscard]] std::vector<double> pull_back(const Place& place, std::span<const double> gradient,
                                              std::span<double> scale_gradient = {}) const;

  // The scales alone. Both return their log density.
  double scale_log_density(std::span<const double> scales);
  double draw_scales(Random& random, std::span<double> scales);

  /// Turns a draw into another with the same scales, which needs no Hessian if it was the last.
  double draw_latent(Random& random, std::span<double> point);

  [[nodiscard]] std::size_t dimension() const override { return block_.dimension(); }
  double log_density(std::span<const double> point) override;
  double draw(Random& random, std::span<double> point) override;
  double whiten(std::span<const double> point, Random& random, std::span<double> standard) override;
  double colour(std::span<const double> standard, Random& random, std::span<double> point) override;

 private:
  [[nodiscard]] const SparseCholesky::Factor& factor_of(const Frame& frame) const {
    return frame.conditional.factor.empty() ? fit_->anchor.factor : frame.conditional.factor;
  }
  [[nodiscard]] std::span<const double> slope(std::size_t scale) const {
    return std::span(fit_->slopes).subspan(scale * block_.latent.size(), block_.latent.size());
  }
  /// Between the scales and what their mixture describes. Returns the log determinant of the former in the
  /// latter.
  double reshape_locals(std::span<double> scales, bool undoes) const;

  std::shared_ptr<const LatentFit> fit_;
  const LatentBlock& block_;
  Laplace laplace_;
  Mixture mixture_;
  /// Of the scales and of the latent coordinates, in `order`.
  std::vector<std::size_t> scale_ranks_, latent_ranks_;
  std::vector<double> anchor_latent_;
  double anchor_log_determinant_;

  Place located_;
  std::shared_ptr<const Frame> last_frame_;
};

}  // namespace jrjc

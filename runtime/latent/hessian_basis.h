#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/latent/latent_block.h"

namespace jrjc {

/// In a linear Gaussian model, the block's Hessian is a sum of a few fixed matrices with weights that depend
/// on the scales. A product or two then give the weights, where colouring needs one for each crossed effect.
class HessianBasis {
 public:
  /// From Hessians at fixed points. Nothing unless a few span all the others.
  static std::optional<HessianBasis> find(SecondDerivatives& derivatives, const LatentBlock& block,
                                          ColouredHessian& hessian);

  [[nodiscard]] std::size_t products() const { return directions_.size(); }

  /// As in ColouredHessian, but also returns false if the basis does not give this Hessian accurately.
  bool evaluate(SecondDerivatives& derivatives, std::span<const double> point, std::span<double> entries);

 private:
  /// With this many directions. Returns false unless that gives a basis.
  bool learn(SecondDerivatives& derivatives, const LatentBlock& block, ColouredHessian& hessian,
             std::size_t directions);
  /// The Hessian's products with the directions, one after another. Empty if the point is rejected.
  std::vector<double> image_at(SecondDerivatives& derivatives, std::span<const double> point);
  /// Takes the basis's parts out of `image`, and adds them to `entries`. Returns the share of its length that
  /// is left.
  double project(std::span<double> image, std::span<double> entries) const;

  std::vector<std::size_t> latent_;
  std::vector<std::vector<double>> directions_;
  std::vector<double> product_;
  /// The matrices, and their products with the directions, which are orthonormal.
  std::vector<std::vector<double>> matrices_, images_;
  double longest_image_ = 0;
};

}  // namespace jrjc

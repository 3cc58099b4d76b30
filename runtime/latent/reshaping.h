#pragma once

#include <span>
#include <vector>

#include "runtime/latent/whitening.h"

namespace jrjc {

/// Rising maps, one for each coordinate, that turn a standard normal w into a z with a location, a spread, a
/// skew and tails of its own: z = shift + spread * shape(w). The first two depend on some scales. This takes
/// up what a Gaussian misses, which is little in each coordinate but adds up over thousands. An empty one is
/// the identity.
class Reshaping {
 public:
  /// What the maps are at one value of the scales.
  struct Frame {
    std::vector<double> features, shifts, spreads;
    double log_spreads = 0;
  };

  /// Draws of a posterior. Each has its scales, its z, and the gradient of the log density in z.
  struct Sample {
    std::vector<std::vector<double>> scales, values, gradients;
  };

  Reshaping() = default;
  /// The maps of greatest likelihood. They depend on as many of the scales as `inputs` whitens.
  Reshaping(const Sample& sample, Whitening inputs);

  [[nodiscard]] bool empty() const { return skews_.empty(); }
  [[nodiscard]] bool fits(std::size_t size, std::size_t scales) const {
    return empty() || (skews_.size() == size && inputs_.size() <= scales);
  }

  [[nodiscard]] Frame at(std::span<const double> scales) const;
  // The next two work in place, and return the log determinant of dz/dw.
  double apply(const Frame& frame, std::span<double> values) const;
  double undo(const Frame& frame, std::span<double> values) const;
  /// Turns the gradient of a log density of z into that of the log density of w. Adds to `scale_gradient`,
  /// unless it is empty, what the latter gains from the maps' dependence on the scales.
  void pull_back(const Frame& frame, std::span<const double> standard, std::span<double> gradient,
                 std::span<double> scale_gradient) const;

  void transfer(Archive& archive);

 private:
  [[nodiscard]] std::size_t size() const { return skews_.size(); }
  [[nodiscard]] std::vector<double> features_at(std::span<const double> scales) const;
  [[nodiscard]] std::span<const double> row(const std::vector<double>& table, std::size_t feature) const {
    return std::span(table).subspan(feature * size(), size());
  }

  Whitening inputs_;
  /// The spread is `units_` times exp(asinh(a sum of features)).
  std::vector<double> units_, skews_, tails_;
  /// A row of coefficients for each feature: a constant, and then each input.
  std::vector<double> shifts_, spreads_;
};

}  // namespace jrjc

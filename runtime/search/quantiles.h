#pragma once

#include <cstddef>
#include <vector>

#include "support/archive.h"

namespace jrjc::search {

/// An increasing map from a normal score to a value, with a continuous slope: a rational quadratic spline
/// (Gregory and Delbourgo 1982) through some quantiles, which goes on in a straight line beyond them.
class Quantiles {
 public:
  static constexpr std::size_t knots = 65;
  /// The normal score of a knot.
  static double score_of_knot(std::size_t knot);

  /// `centre + scale * score`.
  explicit Quantiles(double centre = 0, double scale = 1) : values_{centre}, slopes_{scale} {}
  /// One for each knot, strictly ascending.
  explicit Quantiles(std::vector<double> values);

  struct Image {
    double value, slope;
    /// The derivative of the logarithm of the slope.
    double bend;
  };
  [[nodiscard]] Image at(double score) const;
  [[nodiscard]] double score_of(double value) const;

  void transfer(Archive& archive);

 private:
  std::vector<double> values_, slopes_;
};

}  // namespace jrjc::search

#pragma once

#include <cstddef>
#include <vector>

#include "support/random.h"

namespace jrjc {

/// The piecewise linear function of Gilks, Best and Tan (1995), made from the values of a log density at some
/// abscissae. It lies above the density if that is log-concave. It is finite everywhere, and its exponential
/// is integrable.
class Envelope {
 public:
  struct Knot {
    double at;
    /// Finite or minus infinity.
    double height;
  };

  void clear() { knots_.clear(); }
  /// An abscissa that is already there is ignored.
  void insert(Knot knot);
  /// In ascending order.
  [[nodiscard]] const std::vector<Knot>& knots() const { return knots_; }

  /// Call this after inserting, with two knots or more, and before the functions below.
  void build();
  [[nodiscard]] double height_at(double at) const;
  /// A draw from the density proportional to the envelope's exponential.
  double draw(Random& random) const;

 private:
  /// A line over an interval, given from its higher end.
  struct Piece {
    /// The interval's right end.
    double end;
    double peak_at;
    double peak;
    /// The distance to the other end, which is negative if that is the left one, and infinite in a tail.
    double extent;
    /// The fall in height for a unit of distance.
    double decay;
    double cumulative_mass = 0;
  };

  void add_line(Knot left, Knot right);
  void add_interval(std::size_t index, double floor);
  void add_tail(Knot outer, Knot inner, double floor);

  std::vector<Knot> knots_;
  std::vector<Piece> pieces_;
};

}  // namespace jrjc

#pragma once

#include <span>
#include <vector>

#include "runtime/search/moves.h"

namespace jrjc::search {

/// Moves a walker's angles around their circles. A mode that straddles the ends of an angle's range is two
/// distant ones in scores, and so is each turn of a ridge along which two angles trade off.
class AngleMoves {
 public:
  /// The landscape must outlive it. The steps are differences between `guides` (ter Braak 2006).
  AngleMoves(Landscape& landscape, std::span<const Walker> guides);

  /// A Metropolis step of the angles of one component, which keeps the target of `moves`. It does nothing if
  /// there are none.
  void turn(Walker& walker, Moves& moves, Random& random);

 private:
  Landscape* landscape_;
  /// For each guide, each angle as a share of its circle.
  std::vector<std::vector<double>> guides_;
  Walker proposed_;
};

/// Whether the density at `point` is the same at both ends of the coordinate.
bool is_angle(Density& density, std::vector<double> point, std::size_t coordinate);

}  // namespace jrjc::search

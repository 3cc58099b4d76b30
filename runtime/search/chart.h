#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/search/domain.h"
#include "runtime/search/quantiles.h"

namespace jrjc::search {

/// The coordinates in which a search works, called scores: under the prior they are about standard normal.
struct Chart {
  /// Score i is that of coordinate `order[i]`. Those with the finest structure come first, and the domain's
  /// zeros have none.
  std::vector<std::size_t> order;
  /// For each coordinate.
  std::vector<Quantiles> quantiles;
  /// Only this part of the space is searched, and stands for the rest.
  Domain domain;
  /// The scores whose two ends meet.
  std::vector<std::size_t> angles;

  /// The scores are the coordinates themselves.
  static Chart identity(std::size_t dimension);

  // These two return what a log density gains from the coordinates to the scores.
  double to_point(std::span<const double> scores, std::span<double> point) const;
  /// The point has the domain's zeros.
  double to_scores(std::span<const double> point, std::span<double> scores) const;

  void transfer(Archive& archive);
};

}  // namespace jrjc::search

#pragma once

#include <vector>

#include "runtime/search/landscape.h"

namespace jrjc::search {

struct SetUp {
  Chart chart;
  /// In its scores: a possible point within the domain, and then any that the program points to.
  std::vector<std::vector<double>> starts;
  /// As in PriorMargins.
  bool has_spike = false;
  std::vector<Neck> necks;
};

/// Chooses the coordinates of a search. The two derived densities may be null.
SetUp set_up(const Problem& problem, Density& density, Density* prior, Density* averaged, Random& random);

}  // namespace jrjc::search

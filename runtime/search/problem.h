#pragma once

// What a search is told about one posterior.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "compiler/structure/shapes.h"
#include "runtime/kernels/state.h"
#include "runtime/model/density.h"

namespace jrjc::search {

struct Coordinate : ParameterShape {
  /// Whether it is a logarithm or a logit, or their like, whose useful values are within a few tens of zero.
  bool is_constrained = false;
  /// Its position within its variable, which those of one component share.
  std::size_t entry = 0;
};

/// Components of a model that may be put in any order, or even rotated, without changing its density.
struct Symmetry {
  /// 1 if there are none.
  std::size_t count = 1;
  /// Exchanges two of them in a point, which keeps volumes.
  std::function<void(std::size_t first, std::size_t second, std::span<double> point)> exchange;
  /// Ways to order them: each has one coordinate of every component.
  std::vector<std::vector<std::size_t>> keys;
  /// If they may be rotated, all such sets of coordinates, which one orthogonal matrix then multiplies.
  std::vector<std::vector<std::size_t>> rows;
};

struct Problem {
  std::vector<Coordinate> coordinates;
  Symmetry symmetry;
  /// As in ProgramShape.
  bool has_solver = false;

  /// It has a gradient. These may be called from any thread.
  std::function<std::unique_ptr<Density>()> make_density;
  /// Of the same coordinates, and not normalised. Null if nothing is known of the prior.
  std::function<std::unique_ptr<Density>()> make_prior;
  /// As `averaged_mixtures` makes it, or null.
  std::function<std::unique_ptr<Density>()> make_averaged;
  /// A random point where the density is finite.
  std::function<State(Random&)> start;

  /// Whether an approximation is wanted also of a rugged posterior that has one mode.
  bool weighs = false;
  /// Multiplies the work that it may do before it gives up. At least 1.
  double effort = 1;
  std::uint64_t seed = 0;
  /// The result does not depend on it.
  std::size_t threads = 1;
  /// Once it is set, Interrupted is thrown.
  const std::atomic<bool>* interrupt = nullptr;
};

}  // namespace jrjc::search

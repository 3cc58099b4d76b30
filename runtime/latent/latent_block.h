#pragma once

#include <span>
#include <vector>

#include "runtime/latent/shears.h"

namespace jrjc {

/// A model's coordinates in two sets: the latent ones, and the "scales" given which those are about Gaussian.
/// A scale is anything that must be held for that: a standard deviation, a correlation or a loading.
struct LatentBlock {
  /// The global ones, which belong to small variables, come before the local ones.
  std::vector<std::size_t> scales;
  std::size_t global_count = 0;
  /// For each scale, the number of its variable, and 1 if that has a constraint.
  std::vector<std::size_t> variables, is_constrained;

  /// In the order of elimination.
  std::vector<std::size_t> latent;
  /// Among those, and of the Hessian in them once they are sheared.
  Shears shears;
  SparsityPattern pattern;
  /// Whether the log density was concave in them wherever that was tested. They then have one mode.
  bool is_concave = true;

  [[nodiscard]] std::size_t dimension() const { return scales.size() + latent.size(); }
  /// `shears`, for a vector that has the latent coordinates alone.
  [[nodiscard]] Shears latent_shears() const;
  void transfer(Archive& archive);
};

/// Whether the density is that of a compiled model with a large variable. It costs nothing to ask.
bool may_have_latent_block(Density& density);

/// The blocks that are worth trying, the likelier first. One takes in variables, the largest first, as long
/// as the log density stays concave in it at points far and wide. That leaves out what multiplies the others,
/// however the hierarchy is written. Variables of one size are also tried in the opposite order. The last has
/// all large variables. There is none unless the Hessian is sparse or of moderate size.
/// `may_have_latent_block` must hold.
std::vector<LatentBlock> find_latent_blocks(Density& density, std::span<const double> start, Random& random);

}  // namespace jrjc

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/jumps/move_set.h"
#include "runtime/spaces/bound_model.h"

namespace jrjc {

/// What the chains over listed models share.
struct ListedModels {
  std::vector<BoundModel> models;
  std::vector<double> priors;
  /// For each model, its coordinates in the order of its Mixture.
  std::vector<std::vector<std::size_t>> orders;
  std::function<std::unique_ptr<MoveSet>()> make_moves;
  SpaceOptions options;
};

/// Warm-up runs a Pilot in each model, for longer where the mass is, and then rehearses the jumps to weight
/// them and to fix how many an iteration holds.
std::unique_ptr<Sampler> make_listed_sampler(std::shared_ptr<const ListedModels> listed, int chain);

}  // namespace jrjc

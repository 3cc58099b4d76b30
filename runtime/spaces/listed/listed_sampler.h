#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/jumps/transition.h"
#include "runtime/latent/shared_fit.h"
#include "runtime/spaces/bound_model.h"

namespace jrjc {

/// What the chains over listed models share.
struct ListedModels {
  /// Two declared moves, each the reverse of the other.
  struct Pair {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string forward_name, reverse_name;
    std::function<std::unique_ptr<Transition>()> make_transition;
  };

  std::vector<BoundModel> models;
  std::vector<ModelPrior> priors;
  std::vector<SharedLatentFit> latent_fits;
  std::vector<SearchHandle> searches;
  /// For each model, its coordinates in the order of its Mixture.
  std::vector<std::vector<std::size_t>> orders;
  /// They connect all models. With none, the jumps are automatic.
  std::vector<Pair> pairs;
  SpaceOptions options;
};

/// `chain` counts from 1.
std::unique_ptr<Sampler> make_listed_sampler(std::shared_ptr<const ListedModels> listed, int chain);

}  // namespace jrjc

#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/spaces/count/entries.h"
#include "runtime/spaces/map_move.h"

namespace jrjc::family {

/// Immutable, and shared by the chains.
struct CountFamily : CompiledFamily {
  struct DeclaredMap {
    std::string name;
    std::shared_ptr<const CompiledMap> compiled;
  };

  std::size_t least = 0;
  std::size_t most = 0;
  /// From `least` on.
  std::vector<ModelPrior> priors;

  GrowingAxes growing;
  /// Whether exchanging two entries of every growing parameter leaves the density as it is.
  bool labels_switch = false;
  /// Whether the posterior of one size is likely to be far from Gaussian: a mixture, or change points.
  bool is_rough = false;
  /// Whether a simplex grows, and an ordered vector with it.
  bool is_ordered_mixture = false;

  /// Whether a growing parameter is a frequency or the place of a bump, which a blind birth seldom hits.
  bool is_spiky = false;
  /// Of the first sizes, from `least` on.
  std::vector<SearchHandle> searches;

  /// From a size to the next.
  std::vector<DeclaredMap> maps;
  bool automatic_jumps = true;

  [[nodiscard]] std::string name(std::size_t size) const {
    return member_variables[0] + "=" + std::to_string(size);
  }
  [[nodiscard]] Member member(std::size_t size) const {
    return {{member_variables[0], {static_cast<std::int64_t>(size)}}};
  }
};

/// An evaluator for each size that is asked for.
class Sizes {
 public:
  struct Entry {
    std::unique_ptr<Evaluator> evaluator;
    std::vector<Block> blocks;
    std::shared_ptr<const DrawLayout> layout;
    /// The entries along the longest growing axis.
    std::size_t entries = 0;
    /// Whether every growing axis has that many, and they may be put in any order.
    bool is_sortable = true;
  };

  /// `family` must outlive it.
  explicit Sizes(const CountFamily& family) : family_(&family) {}

  /// Throws InputError if the program rejects the size, which is within the range.
  Entry& operator[](std::size_t size);

 private:
  const CountFamily* family_;
  std::map<std::size_t, Entry> entries_;
};

/// Whether the size has no switching labels and at most one change point, so that restarts can find its
/// modes.
bool has_few_modes(const CountFamily& family, const Sizes::Entry& member);

/// `chain` counts from 1.
std::unique_ptr<Sampler> make_count_sampler(std::shared_ptr<const CountFamily> family, int chain);

}  // namespace jrjc::family

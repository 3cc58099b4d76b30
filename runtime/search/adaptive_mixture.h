#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/approx/mixture.h"

namespace jrjc::search {

/// Points that some walkers passed, each walker in turn.
struct Trails {
  std::size_t walkers = 1;
  std::vector<std::vector<double>> points;
  /// The number of independent points that one is worth.
  double efficiency = 1;
  /// Whether neighbouring walkers may be copies of one another. No component is then split.
  bool are_copies = false;
};

/// A mixture of Gaussians in scores that is refitted to one sample after another, by stochastic EM with
/// shrinkage towards what it was. A component splits where that predicts other walkers' points better.
class AdaptiveMixture {
 public:
  /// The standard normal.
  explicit AdaptiveMixture(std::size_t dimension);

  /// Takes a component that stays, whatever the samples show. Its weight is its share of the new whole.
  /// `log_mass` is the mass that is thought to lie in it.
  void add(Gaussian component, double log_mass);
  /// `log_total` is about the mass of the whole, which sets the least weights of the added components.
  void adapt(const Trails& trails, double log_total, Random& random);

  /// With a little of the standard normal, which bounds the importance weights where the likelihood is
  /// bounded.
  [[nodiscard]] Mixture mixture() const;

 private:
  struct Component {
    Gaussian gaussian;
    /// Minus infinity unless it was added.
    double log_mass;
  };

  void step(const Trails& trails, bool splits, Random& random);

  std::size_t dimension_;
  std::vector<Component> components_;
};

/// The mixture whose coordinates are in their own order, with the heaviest components first.
Mixture mixture_of(std::vector<Gaussian> components);

}  // namespace jrjc::search

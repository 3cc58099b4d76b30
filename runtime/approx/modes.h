#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/approx/fit.h"
#include "runtime/kernels/kernel.h"

namespace jrjc {

/// The separate regions of one posterior that have been found, each with its fit and a kernel tuned there.
class Modes {
 public:
  /// The kernel's warm-up has ended.
  void add(Fit fit, std::unique_ptr<Kernel> kernel);
  /// Forgets those with less than exp(`log_share`) of the mass, and puts the heaviest first.
  void prune(double log_share);

  [[nodiscard]] std::size_t size() const { return modes_.size(); }
  [[nodiscard]] Mixture& mixture(std::size_t mode) { return modes_[mode].fit.mixture; }
  /// A rough log of their unnormalised mass.
  [[nodiscard]] double log_mass() const;
  /// Whether the state is in the bulk of one of them, and no higher than its fit explains.
  [[nodiscard]] bool hold(const State& state);
  /// Whether a newly found part is as high as one of them and has no valley between. Unlike
  /// `hold`, this needs no close fit.
  [[nodiscard]] bool adjoin(const Fit& found, Density& density) const;
  [[nodiscard]] bool lie_below(const Fit& found) const;
  /// One approximation of them all. Every mode gets some weight, since the masses are rough.
  [[nodiscard]] Mixture joined() const;

  /// A step of the kernel of the mode that the state is in. There is at least one mode.
  StepInfo step(State& state, Random& random);

  /// Loading makes its kernels with `make_kernel`, and requires fits with this `order`.
  void transfer(Archive& archive, const std::function<std::unique_ptr<Kernel>()>& make_kernel,
                const std::vector<std::size_t>& order);

 private:
  struct Mode {
    Fit fit;
    std::unique_ptr<Kernel> kernel;
  };

  /// Sets `shares_` to the probability of each mode given the point.
  void weigh(std::span<const double> point);

  std::vector<Mode> modes_;
  bool reversible_ = true;
  std::vector<double> shares_;
  State proposed_;
};

}  // namespace jrjc

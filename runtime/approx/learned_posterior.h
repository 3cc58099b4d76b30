#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/approx/fit.h"
#include "runtime/kernels/kernel.h"

namespace jrjc {

/// What has been learned about one posterior: the coordinates in which it is easiest, its separate modes with
/// a kernel tuned in each, and a normalised approximation of the whole. A Pilot fills it in. One thread uses
/// it at a time.
class LearnedPosterior {
 public:
  /// In working coordinates. The kernel's warm-up has ended.
  struct Mode {
    Fit fit;
    std::unique_ptr<Kernel> kernel;
  };

  /// What was learned elsewhere, in the model's coordinates. The kernel needs no warm-up and moves between
  /// all modes.
  struct Given {
    std::shared_ptr<Approximation> approximation;
    std::unique_ptr<Kernel> kernel;
    Mixture plain_fit;
  };

  /// `density` must outlive it. `order` is as in Mixture.
  LearnedPosterior(Density& density, const KernelSettings& kernel, std::vector<std::size_t> order);

  [[nodiscard]] Density& density() const { return *density_; }
  [[nodiscard]] const KernelSettings& kernel_settings() const { return kernel_; }
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }

  /// What leads from the model's coordinates to the working ones.
  [[nodiscard]] const Noncentring& noncentring() const { return noncentred_->noncentring; }
  [[nodiscard]] Density& working_density() const { return noncentring().empty() ? *density_ : *noncentred_; }
  /// An untuned one, for the working density.
  [[nodiscard]] std::unique_ptr<Kernel> new_kernel() const;
  /// Forgets everything and takes new working coordinates. Unless they are the model's, `plain` is a fit in
  /// those.
  void reset(Noncentring noncentring = {}, Mixture plain = {});

  void add(Mode mode);
  [[nodiscard]] std::span<Mode> modes() { return modes_; }
  /// A rough log of the modes' unnormalised mass.
  [[nodiscard]] double log_mass() const;
  /// Drops the negligible modes and joins the others' fits. There is at least one, unless the dimension is 0.
  void complete();
  /// Makes it complete with no modes of its own. `transfer` leaves that out, so it is given again before
  /// loading.
  void adopt(Given given) { given_ = std::move(given); }
  [[nodiscard]] bool is_given() const { return given_.kernel != nullptr; }

  // The rest is for a posterior that is complete, and takes points in the model's coordinates.

  [[nodiscard]] bool is_complete() const { return is_given() || !approximation_.components().empty(); }
  [[nodiscard]] Approximation& approximation() { return is_given() ? *given_.approximation : approximation_; }
  /// An approximation whose components describe the model's own coordinates.
  [[nodiscard]] const Mixture& plain_fit() const {
    return is_given() ? given_.plain_fit : noncentring().empty() ? approximation_ : plain_;
  }
  [[nodiscard]] bool has_several_modes() const { return modes_.size() > 1; }

  /// Moves any state of the model by the kernel of its mode, and between the modes.
  StepInfo step(State& state, Random& random);
  /// A Metropolis-Hastings step to a draw of the approximation.
  void independence_step(State& state, Random& random);

  /// Of the calls of `step`: the share that diverged, and the share that did so within the support.
  [[nodiscard]] double divergent_share() const { return divergences_ / std::max(steps_, 1.0); }
  [[nodiscard]] double unstable_share() const { return (divergences_ - at_edge_) / std::max(steps_, 1.0); }

  void transfer(Archive& archive);

 private:
  StepInfo step_in_mode(State& state, Random& random);
  /// Sets `shares_` to the probability of each mode given the point.
  void classify(std::span<const double> point);

  Density* density_;
  std::unique_ptr<NoncentredDensity> noncentred_;
  KernelSettings kernel_;
  std::vector<std::size_t> order_;

  Given given_;
  std::vector<Mode> modes_;
  bool reversible_ = true;
  Mixture approximation_, plain_;
  double steps_ = 0, divergences_ = 0, at_edge_ = 0;

  std::vector<double> shares_;
  State proposed_;
};

}  // namespace jrjc

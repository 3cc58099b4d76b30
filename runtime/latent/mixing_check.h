#pragma once

#include <vector>

#include "runtime/kernels/state.h"

namespace jrjc {

/// Judges a stretch of a chain as the summary would judge its draws, so that warm-up can act on that.
class MixingCheck {
 public:
  void add(const StepInfo& step, double log_density);

  /// Within the support, where a shorter step or other coordinates can help.
  [[nodiscard]] double divergences() const { return divergences_; }
  [[nodiscard]] bool diverges_often() const;
  [[nodiscard]] bool is_cut_short() const;
  [[nodiscard]] bool is_costly() const;
  /// Whether it diverged at all, or its log density, which follows the scales of a hierarchy, moves slowly or
  /// ranges too widely.
  [[nodiscard]] bool suggests_funnel(std::size_t dimension) const;
  /// The effective draws of the log density for each evaluation.
  [[nodiscard]] double efficiency() const;

  void transfer(Archive& archive) { archive(log_densities_, divergences_, cut_short_, evaluations_); }

 private:
  [[nodiscard]] double steps() const { return static_cast<double>(log_densities_.size()); }
  [[nodiscard]] double effective_draws() const;

  std::vector<double> log_densities_;
  double divergences_ = 0, cut_short_ = 0, evaluations_ = 0;
};

}  // namespace jrjc

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "runtime/search/explorer.h"
#include "runtime/search/tempering.h"

namespace jrjc::search {

/// One of the two independent parts of a search. It finds peaks, and fits a mixture to the whole posterior.
class Half {
 public:
  /// The landscape must outlive it. `starts` are those of SetUp.
  Half(Landscape& landscape, bool has_solver, std::vector<std::vector<double>> starts, Random random,
       std::function<void()> tick);

  // Each adds to what earlier calls did. `effort` is at least 1.

  void explore(double effort);
  /// Walkers from the peaks and from the tempering move by the mixture, which is fitted to them in turn
  /// (Gabrie, Rotskoff and Vanden-Eijnden 2022). One in a region that the mixture underrates stays there
  /// until the mixture has learned it, where importance sampling would lose the region.
  void fit(double effort);

  [[nodiscard]] const Explorer& explorer() const { return explorer_; }
  /// Null if no climb ended anywhere.
  [[nodiscard]] const Peak* best_peak() const;

  // After `fit`.
  [[nodiscard]] Mixture mixture() const { return mixture_->mixture(); }
  [[nodiscard]] const Trails& trails() const { return trails_; }
  [[nodiscard]] const std::vector<Walker>& walkers() const { return walkers_; }
  /// How often a walker accepts a draw of the mixture.
  [[nodiscard]] double acceptance() const { return acceptance_; }

 private:
  void seed_from_peaks(std::size_t count);
  /// `boost` is as in Target.
  void walk(std::size_t steps, double boost);

  Landscape* landscape_;
  bool has_solver_;
  std::vector<std::vector<double>> starts_;
  Random random_;
  std::function<void()> tick_;

  Explorer explorer_;
  /// The peaks that the mixture has been given.
  std::set<std::size_t> given_;
  std::optional<AdaptiveMixture> mixture_;
  std::vector<Walker> walkers_;
  Trails trails_;
  double acceptance_ = 0;
  /// About the log of the whole mass.
  double log_total_ = 0;
};

}  // namespace jrjc::search

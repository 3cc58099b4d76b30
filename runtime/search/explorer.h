#pragma once

#include <cstddef>
#include <functional>
#include <map>

#include "runtime/search/moves.h"
#include "runtime/search/peaks.h"

namespace jrjc::search {

/// Finds peaks by climbs from many starts and by scans through the peaks that it has, until those that hold
/// the mass keep being found again.
class Explorer {
 public:
  /// The landscape must outlive it. `tick` is called after each large piece of work. With a solver, only the
  /// spiky scores are taken far from a peak.
  Explorer(Landscape& landscape, bool has_solver, std::function<void()> tick)
      : landscape_(&landscape), has_solver_(has_solver), tick_(std::move(tick)), peaks_(landscape, 1) {}

  /// Adds to what earlier calls found. Each start is a point in scores, and `effort` is at least 1.
  void explore(const std::function<std::vector<double>()>& next_start, double effort, Random& random);

  [[nodiscard]] const Peaks& peaks() const { return peaks_; }
  /// Whether every scan of the last call had the points that it needed.
  [[nodiscard]] bool is_resolved() const { return is_resolved_; }

 private:
  /// Iterated local search: moves to any heavier peak that a scan of the spiky scores finds.
  std::size_t improve(std::size_t peak, Random& random);
  /// Returns the heaviest peak that it leads to, which may be the same one.
  std::size_t scan_from(std::size_t peak, std::size_t score, Random& random);
  [[nodiscard]] bool has_budget() const { return landscape_->evaluations() < last_evaluation_; }

  Landscape* landscape_;
  bool has_solver_;
  std::function<void()> tick_;
  Peaks peaks_;

  /// Of the call under way.
  double effort_ = 1;
  std::int64_t last_evaluation_ = 0;
  bool is_resolved_ = true;
  /// What `scan_from` returned, by its peak and score.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> scanned_;
};

}  // namespace jrjc::search

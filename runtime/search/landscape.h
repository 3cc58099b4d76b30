#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/search/chart.h"

namespace jrjc::search {

/// A scale whose highest density is in the neck of a funnel, and where its mass is.
struct Neck {
  std::size_t score = 0;
  double mean = 0, sd = 1;
};

/// A posterior's log density in the scores of a chart, with the working memory of one thread. Every
/// evaluation throws Interrupted once the problem's interrupt is set.
class Landscape {
 public:
  /// All must outlive it. `prior` may be null.
  Landscape(const Problem& problem, const Chart& chart, Density& density, Density* prior = nullptr);

  [[nodiscard]] std::size_t dimension() const { return chart_->order.size(); }
  [[nodiscard]] std::span<const std::size_t> angles() const { return chart_->angles; }
  [[nodiscard]] const Coordinate& coordinate(std::size_t score) const {
    return problem_->coordinates[chart_->order[score]];
  }
  [[nodiscard]] bool may_have_steps(std::size_t score) const {
    return density_->may_have_steps(chart_->order[score]);
  }
  [[nodiscard]] const Chart& chart() const { return *chart_; }
  [[nodiscard]] bool has_prior() const { return prior_ != nullptr; }
  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }

  /// Climbs hold these at their means.
  std::vector<Neck> necks;

  /// Within the domain or not.
  double height(std::span<const double> scores);
  /// The same, or minus infinity outside it.
  double folded_height(std::span<const double> scores);
  /// `height` with its gradient, or minus infinity where that is not finite. `less_prior` is the share of the
  /// prior that is taken out.
  double height(std::span<const double> scores, std::span<double> gradient, double less_prior = 0);

  /// Moves them to their like in the domain.
  void fold(std::span<double> scores);
  /// A possible point that owes nothing to the prior.
  std::vector<double> random_start(Random& random);
  /// A draw of each score's prior, without its far tails.
  std::vector<double> prior_start(Random& random) const;
  /// The point whose coordinates have the other signs, which data often cannot tell from it.
  std::vector<double> mirrored(std::span<const double> scores);

 private:
  /// Of `point_`.
  std::vector<double> folded_scores();
  void count();

  const Problem* problem_;
  const Chart* chart_;
  Density* density_;
  Density* prior_;
  std::int64_t evaluations_ = 0;
  std::vector<double> point_, gradient_, prior_gradient_;
};

}  // namespace jrjc::search

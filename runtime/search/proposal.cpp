#include "runtime/search/proposal.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/search/angles.h"
#include "support/whole_within.h"

namespace jrjc::search {
namespace {

constexpr struct StepSettings {
  /// A step makes enough attempts to accept this many draws of the mixture, within a limit.
  double leaps = 1.5;
  std::int64_t most_attempts = 32;
  /// Only elliptical steps free a point from a small mode that the mixture underrates. There is one between
  /// each two attempts, up to the first number, and then one for every so many.
  std::int64_t dense_slides = 4, attempts_per_slide = 4;
} settings;

class Proposal final : public Approximation {
 public:
  Proposal(const Problem& problem, const Result& result)
      : symmetry_(problem.symmetry),
        chart_(result.chart),
        mixture_(result.mixture),
        scores_(chart_.order.size()) {}

  [[nodiscard]] std::size_t dimension() const override { return chart_.quantiles.size(); }

  double log_density(std::span<const double> point) override {
    folded_.assign(point.begin(), point.end());
    chart_.domain.fold(symmetry_, folded_);
    const double log_jacobian = chart_.to_scores(folded_, scores_);
    return mixture_.log_density(scores_) - log_jacobian;
  }

  double draw(Random& random, std::span<double> point) override {
    const double log_density = mixture_.draw(random, scores_);
    const double log_jacobian = chart_.to_point(scores_, point);
    if (!chart_.domain.contains(point)) return std::numeric_limits<double>::quiet_NaN();
    chart_.domain.unfold(symmetry_, random, point);
    return log_density - log_jacobian;
  }

 private:
  const Symmetry& symmetry_;
  const Chart& chart_;
  Mixture mixture_;
  std::vector<double> scores_, folded_;
};

std::vector<Walker> guides_of(const Problem& problem, const Result& result) {
  std::vector<Walker> guides;
  for (std::vector<double> point : result.starts) {
    result.chart.domain.fold(problem.symmetry, point);
    result.chart.to_scores(point, guides.emplace_back(std::vector<double>(result.chart.order.size())).scores);
  }
  return guides;
}

class MixtureKernel final : public Kernel {
 public:
  MixtureKernel(const Problem& problem, const Result& result, Density& density, std::unique_ptr<Kernel> local)
      : symmetry_(problem.symmetry),
        chart_(result.chart),
        density_(density),
        local_(std::move(local)),
        mixture_(result.mixture),
        landscape_(problem, chart_, density),
        moves_(landscape_, mixture_),
        angles_(landscape_, guides_of(problem, result)),
        attempts_(whole_within(std::ceil(settings.leaps / result.acceptance), 1, settings.most_attempts)),
        walker_{std::vector<double>(chart_.order.size())} {}

  StepInfo warm_up(State& state, Random& random, double progress) override {
    const StepInfo own = move(state, random);
    return local_ ? with_cost(local_->warm_up(state, random, progress), own) : own;
  }
  void end_warm_up() override {
    if (local_) local_->end_warm_up();
  }
  StepInfo step(State& state, Random& random) override {
    const StepInfo own = move(state, random);
    return local_ ? with_cost(local_->step(state, random), own) : own;
  }

  [[nodiscard]] Tuning tuning() const override {
    return local_ ? local_->tuning() : Tuning{KernelKind::Auto};
  }
  void transfer(Archive& archive) override {
    if (local_) local_->transfer(archive);
  }

 private:
  static StepInfo with_cost(StepInfo info, const StepInfo& other) {
    info.evaluations += other.evaluations;
    return info;
  }

  StepInfo move(State& state, Random& random) {
    const std::int64_t before = landscape_.evaluations();
    point_ = state.point;
    chart_.domain.fold(symmetry_, point_);
    walker_.height = state.log_density + chart_.to_scores(point_, walker_.scores);
    const std::int64_t slides = std::max(std::min(attempts_ - 1, settings.dense_slides),
                                         1 + (attempts_ - 1) / settings.attempts_per_slide);
    StepInfo info{.acceptance = 0};
    for (std::int64_t slide = 0; slide < slides; ++slide) {
      const auto attempts = static_cast<std::size_t>((attempts_ + slide) / slides);
      info.acceptance += moves_.leap(walker_, attempts, random) / static_cast<double>(slides);
      for (std::size_t turn = 0; turn < chart_.angles.size(); ++turn) angles_.turn(walker_, moves_, random);
      moves_.slide(walker_, random);
    }
    double log_density = walker_.height - chart_.to_point(walker_.scores, point_);
    if (!chart_.domain.is_whole()) {
      chart_.domain.unfold(symmetry_, random, point_);
      log_density = density_.log_density(point_);
    }
    if (std::isfinite(log_density)) state.move_to(point_, log_density);
    info.evaluations = landscape_.evaluations() - before;
    return info;
  }

  const Symmetry& symmetry_;
  const Chart& chart_;
  Density& density_;
  std::unique_ptr<Kernel> local_;
  Mixture mixture_;
  Landscape landscape_;
  Moves moves_;
  AngleMoves angles_;
  std::int64_t attempts_;
  Walker walker_;
  std::vector<double> point_;
};

}  // namespace

std::unique_ptr<Approximation> make_proposal(const Problem& problem, const Result& result) {
  return std::make_unique<Proposal>(problem, result);
}

std::unique_ptr<Kernel> make_mixture_kernel(const Problem& problem, const Result& result, Density& density,
                                            std::unique_ptr<Kernel> local) {
  return std::make_unique<MixtureKernel>(problem, result, density, std::move(local));
}

}  // namespace jrjc::search

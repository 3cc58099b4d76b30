#include "runtime/search/landscape.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "jrjc/error.h"

namespace jrjc::search {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

Landscape::Landscape(const Problem& problem, const Chart& chart, Density& density, Density* prior)
    : problem_(&problem),
      chart_(&chart),
      density_(&density),
      prior_(prior),
      point_(density.dimension()),
      gradient_(point_),
      prior_gradient_(point_) {}

void Landscape::count() {
  ++evaluations_;
  if (problem_->interrupt != nullptr && problem_->interrupt->load(std::memory_order_relaxed))
    throw Interrupted();
}

double Landscape::height(std::span<const double> scores) {
  count();
  const double log_jacobian = chart_->to_point(scores, point_);
  return density_->log_density(point_) + log_jacobian;
}

double Landscape::folded_height(std::span<const double> scores) {
  const double log_jacobian = chart_->to_point(scores, point_);
  if (!chart_->domain.contains(point_)) return -infinity;
  count();
  return density_->log_density(point_) + log_jacobian;
}

double Landscape::height(std::span<const double> scores, std::span<double> gradient, double less_prior) {
  count();
  const double log_jacobian = chart_->to_point(scores, point_);
  double value = density_->log_density_gradient(point_, gradient_) + (1 - less_prior) * log_jacobian;
  if (less_prior != 0) value -= less_prior * prior_->log_density_gradient(point_, prior_gradient_);
  if (!std::isfinite(value)) return -infinity;
  chart_->domain.add_gradient(point_, 1 - less_prior, gradient_);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const std::size_t coordinate = chart_->order[i];
    const Quantiles::Image image = chart_->quantiles[coordinate].at(scores[i]);
    const double slope =
        gradient_[coordinate] - (less_prior != 0 ? less_prior * prior_gradient_[coordinate] : 0);
    gradient[i] = slope * image.slope + (1 - less_prior) * image.bend;
    if (!std::isfinite(gradient[i])) return -infinity;
  }
  return value;
}

std::vector<double> Landscape::folded_scores() {
  std::vector<double> scores(dimension());
  chart_->domain.fold(problem_->symmetry, point_);
  chart_->to_scores(point_, scores);
  return scores;
}

std::vector<double> Landscape::random_start(Random& random) {
  point_ = problem_->start(random).point;
  return folded_scores();
}

std::vector<double> Landscape::prior_start(Random& random) const {
  std::vector<double> scores(dimension());
  for (double& score : scores) score = std::clamp(random.normal(), -2.0, 2.0);
  return scores;
}

std::vector<double> Landscape::mirrored(std::span<const double> scores) {
  chart_->to_point(scores, point_);
  for (std::size_t i = 0; i < point_.size(); ++i)
    point_[i] *= problem_->coordinates[i].is_constrained ? 1 : -1;
  return folded_scores();
}

void Landscape::fold(std::span<double> scores) {
  if (chart_->domain.is_whole()) return;
  chart_->to_point(scores, point_);
  if (chart_->domain.contains(point_)) return;
  chart_->domain.fold(problem_->symmetry, point_);
  chart_->to_scores(point_, scores);
}

}  // namespace jrjc::search

#include "runtime/search/climb.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "runtime/approx/gaussians.h"
#include "runtime/kernels/linear_algebra.h"

namespace jrjc::search {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr struct ClimbSettings {
  /// Of the differences that give the curvature. It must be far below the width of the narrowest mode.
  double difference = 1e-7;
  /// A climb has this many stretches, each of which starts from the measured curvature, of at most so many
  /// steps and some for each dimension.
  int stretches = 3, steps = 40, steps_per_dimension = 3;
  int steps_between_questions = 4;
  /// Twice the gain that a Newton step promises. Below the first a stretch ends, and below the second its
  /// end counts as stationary.
  double final_decrement = 1e-3, stationary_decrement = 0.05;
  /// A Gaussian falls by 1.125 at this many standard deviations. Each axis is halved or doubled until the
  /// landscape's fall there is within the two limits, which mends the fit at edges, plateaus and bent ridges.
  double probe = 1.5, least_fall = 0.25, most_fall = 4;
  int most_rescalings = 12;
} settings;

std::span<double> span_of(VectorXd& vector) {
  return {vector.data(), static_cast<std::size_t>(vector.size())};
}

struct Position {
  VectorXd scores, gradient;
  double height = 0;
};

class Climber {
 public:
  Climber(Landscape& landscape, std::span<const double> start, const ClimbOptions& options)
      : landscape_(landscape), options_(options), free_(start.size()) {
    std::iota(free_.begin(), free_.end(), 0);
    VectorXd scores = VectorXd::Map(start.data(), std::ssize(start));
    for (const Neck& neck : landscape.necks) {
      scores(static_cast<Index>(neck.score)) = neck.mean;
      std::erase(free_, neck.score);
    }
    at_ = evaluated(scores);
  }

  [[nodiscard]] bool has_started() const { return std::isfinite(at_.height); }
  void restrict_to(std::span<const std::size_t> free) { free_.assign(free.begin(), free.end()); }

  std::optional<Peak> run() {
    Spectrum curvature = measure();
    bool is_stationary = false;
    for (int stretch = 0; stretch < settings.stretches && !is_stationary; ++stretch) {
      const Outcome outcome = ascend(inverse_of(curvature));
      if (is_known() || outcome == Outcome::Known) return std::nullopt;
      if (outcome == Outcome::Stuck) hold_stepped();
      landscape_.fold(span_of(at_.scores));
      at_ = evaluated(at_.scores);
      if (!has_started()) return std::nullopt;
      curvature = measure();
      is_stationary = at_.gradient.dot(inverse_of(curvature) * at_.gradient) < settings.stationary_decrement;
    }
    return laplace(curvature, is_stationary);
  }

  /// The held scores have rows and columns of zeros.
  [[nodiscard]] MatrixXd inverse_of(const Spectrum& curvature) const {
    MatrixXd rows = MatrixXd::Zero(curvature.values.size(), at_.scores.size());
    for (Index i = 0; const std::size_t score : free_)
      rows.col(static_cast<Index>(score)) =
          curvature.vectors.row(i++).transpose().cwiseQuotient(curvature.values.cwiseSqrt());
    return cross_product(rows);
  }

  /// Along the free scores.
  Spectrum measure() {
    const auto count = std::ssize(free_);
    MatrixXd hessian = MatrixXd::Zero(count, count);
    for (Index j = 0; j < count; ++j) {
      VectorXd scores = at_.scores;
      double& moved = scores(static_cast<Index>(free_[static_cast<std::size_t>(j)]));
      const double step = settings.difference * std::max(1.0, std::abs(moved));
      moved += step;
      const Position near = evaluated(scores);
      for (Index i = 0; std::isfinite(near.height) && i < count; ++i) {
        const auto score = static_cast<Index>(free_[static_cast<std::size_t>(i)]);
        hessian(i, j) = std::clamp((near.gradient(score) - at_.gradient(score)) / step, -1e100, 1e100);
      }
    }
    if (count == 0) return {};
    Spectrum spectrum = spectrum_of((hessian + hessian.transpose()) / 2);
    const double rounding = 1e-14 * spectrum.values.cwiseAbs().maxCoeff();
    spectrum.values = spectrum.values.cwiseAbs().cwiseMax(std::max(options_.least_curvature, rounding));
    return spectrum;
  }

 private:
  enum class Outcome : std::uint8_t { Ended, Stuck, Known };

  Position evaluated(const VectorXd& scores) {
    Position position{scores, VectorXd::Zero(scores.size())};
    position.height =
        landscape_.height(span_of(position.scores), span_of(position.gradient), options_.less_prior);
    return position;
  }

  bool is_known() {
    if (!options_.is_known) return false;
    VectorXd folded = at_.scores;
    landscape_.fold(span_of(folded));
    return options_.is_known(span_of(folded), at_.height);
  }

  /// A climb that is stuck at a step can still go on along the other scores.
  void hold_stepped() {
    std::erase_if(free_, [&](std::size_t score) { return landscape_.may_have_steps(score); });
  }

  /// Backtracks until the rise is sufficient, or extends a whole step while the slope stays as steep.
  std::optional<Position> along(VectorXd direction) {
    const double excess = (direction.array().abs() / (2 + 2 * at_.scores.array().abs())).maxCoeff();
    if (excess > 1) direction /= excess;
    const double slope = at_.gradient.dot(direction);
    for (double length = 1; length > 1e-7; length *= 0.3) {
      Position next = evaluated(at_.scores + length * direction);
      if (!(next.height >= at_.height + 1e-4 * length * slope)) continue;
      for (double reach = 3; length == 1 && reach * excess < 1 && next.gradient.dot(direction) > 0.8 * slope;
           reach *= 3) {
        Position further = evaluated(at_.scores + reach * direction);
        if (!(further.height > next.height)) break;
        next = std::move(further);
      }
      return next;
    }
    return std::nullopt;
  }

  Outcome ascend(MatrixXd inverse) {
    const auto steps = settings.steps + settings.steps_per_dimension * at_.scores.size();
    VectorXd mask = VectorXd::Zero(at_.scores.size());
    for (const std::size_t score : free_) mask(static_cast<Index>(score)) = 1;
    for (Index step = 1; step <= steps; ++step) {
      const VectorXd direction = inverse * at_.gradient;
      if (!(at_.gradient.dot(direction) > settings.final_decrement)) break;
      std::optional<Position> next = along(direction);
      if (!next) return Outcome::Stuck;
      const VectorXd moved = next->scores - at_.scores;
      const VectorXd change = (at_.gradient - next->gradient).cwiseProduct(mask);
      at_ = std::move(*next);
      if (const double bend = moved.dot(change); bend > 1e-12 * moved.norm() * change.norm()) {
        const VectorXd image = inverse * change;
        const VectorXd part = ((1 + change.dot(image) / bend) / 2 * moved - image) / bend;
        inverse.noalias() += part * moved.transpose();
        inverse.noalias() += moved * part.transpose();
      }
      if (step % settings.steps_between_questions == 0 && is_known()) return Outcome::Known;
    }
    return Outcome::Ended;
  }

  /// The lesser fall of the two sides, since a peak may lie at an edge.
  double fall_along(const VectorXd& axis) {
    VectorXd ahead = at_.scores + settings.probe * axis;
    VectorXd behind = at_.scores - settings.probe * axis;
    return at_.height - std::max(landscape_.height(span_of(ahead)), landscape_.height(span_of(behind)));
  }

  std::optional<Peak> laplace(const Spectrum& curvature, bool is_stationary) {
    const Index size = at_.scores.size();
    MatrixXd axes = MatrixXd::Identity(size, size);
    for (Index k = 0; k < curvature.values.size(); ++k) {
      const auto row = static_cast<Index>(free_[static_cast<std::size_t>(k)]);
      for (Index i = 0; const std::size_t score : free_)
        axes(row, static_cast<Index>(score)) = curvature.vectors(i++, k) / std::sqrt(curvature.values(k));
    }
    for (Index k = 0; options_.less_prior == 0 && k < size; ++k) {
      const auto neck = std::ranges::find(landscape_.necks, static_cast<std::size_t>(k), &Neck::score);
      if (neck != landscape_.necks.end()) {
        axes(k, k) = neck->sd;
        continue;
      }
      double fall = fall_along(axes.row(k));
      const bool is_long = fall > settings.most_fall;
      for (int turn = 0; turn < settings.most_rescalings &&
                         (is_long ? fall > settings.most_fall : fall < settings.least_fall);
           ++turn) {
        axes.row(k) *= is_long ? 0.5 : 2;
        fall = fall_along(axes.row(k));
      }
    }
    const VectorXd scales = axes.colwise().norm();
    const std::optional<MatrixXd> factor =
        cholesky(cross_product(axes * scales.cwiseInverse().asDiagonal(), 1, 1e-13));
    if (!factor) return std::nullopt;
    Peak peak{packed(1, at_.scores, scales.asDiagonal() * *factor), at_.height, at_.height, is_stationary};
    for (const double scale : peak.fit.scales)
      peak.log_mass += std::log(std::sqrt(2 * std::numbers::pi) * scale);
    return std::isfinite(peak.log_mass) ? std::optional(peak) : std::nullopt;
  }

  Landscape& landscape_;
  const ClimbOptions& options_;
  /// Ascending.
  std::vector<std::size_t> free_;
  Position at_;
};

}  // namespace

std::optional<Peak> climb(Landscape& landscape, std::span<const double> start, const ClimbOptions& options) {
  Climber climber(landscape, start, options);
  return climber.has_started() ? climber.run() : std::nullopt;
}

std::vector<double> inverse_curvature(Landscape& landscape, std::span<const double> scores,
                                      std::span<const std::size_t> along) {
  const ClimbOptions options;
  Climber climber(landscape, scores, options);
  if (!climber.has_started() || along.empty()) return std::vector<double>(scores.size() * scores.size());
  climber.restrict_to(along);
  const MatrixXd inverse = climber.inverse_of(climber.measure());
  return {inverse.data(), inverse.data() + inverse.size()};
}

}  // namespace jrjc::search

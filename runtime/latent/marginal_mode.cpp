#include "runtime/latent/marginal_mode.h"

#include <algorithm>
#include <cmath>

#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct ClimbSettings {
  /// These three are squared numbers of standard deviations: for the latent mode, for the scales' mode, and
  /// within which two modes are one.
  double latent_tolerance = 1e-7, tolerance = 1e-3, same_mode = 1;
  int most_steps = 300;
  int most_halvings = 12;
  /// At first no scale moves further in a step, since most are logarithms.
  double first_reach = 1;
  /// BFGS may stop early along a direction that it has not explored, so it starts again from the curvature.
  int most_restarts = 4;
  /// For the curvature, in standard deviations.
  double difference_step = 0.02;
  /// On a plateau, a constrained scale is given this precision, since its range is that of a logarithm.
  double least_precision = 0.1;
} settings;

std::vector<double> times(std::span<const double> matrix, std::span<const double> vector) {
  std::vector<double> product(vector.size());
  for (std::size_t i = 0; i < vector.size(); ++i)
    product[i] = dot(matrix.subspan(i * vector.size(), vector.size()), vector);
  return product;
}

class Climb {
 public:
  Climb(Laplace& laplace, std::span<const MarginalMode> known, double budget)
      : laplace_(laplace),
        block_(laplace.block()),
        size_(block_.scales.size()),
        known_(known),
        budget_(budget) {}

  std::optional<MarginalMode> run(std::vector<double> start) {
    if (!move_to(laplace_.condition(std::move(start), settings.latent_tolerance))) return std::nullopt;
    covariance_.resize(size_ * size_);
    for (std::size_t i = 0; i < size_; ++i) covariance_[i * size_ + i] = 1 / (1 + std::abs(gradient_[i]));
    for (int restart = 0; restart < settings.most_restarts; ++restart) {
      for (int steps = 0; steps < settings.most_steps && arrival() == nullptr && step(); ++steps) {
        if (laplace_.work() > budget_) return std::nullopt;
      }
      if (const MarginalMode* mode = arrival()) return *mode;
      const auto precision = marginal_precision(laplace_, at_, covariance_);
      if (!precision || laplace_.work() > budget_) return std::nullopt;
      const Whitening whitening = Whitening::of_precision(scales_, *precision);
      covariance_ = whitening.covariance();
      if (dot(gradient_, times(covariance_, gradient_)) < settings.same_mode / 10)
        return MarginalMode{at_, whitening};
    }
    return std::nullopt;
  }

 private:
  bool move_to(std::optional<LatentGaussian> next) {
    auto gradient = next ? laplace_.marginal_gradient(*next) : std::nullopt;
    if (!gradient) return false;
    at_ = std::move(*next);
    gradient_ = std::move(*gradient);
    scales_ = gather(at_.point, block_.scales);
    return true;
  }

  [[nodiscard]] const MarginalMode* arrival() const {
    for (const MarginalMode& mode : known_) {
      const std::vector<double> offset = mode.whitening.whiten(scales_);
      const double rise = at_.log_marginal - mode.conditional.log_marginal;
      if (dot(offset, offset) > settings.same_mode || rise > settings.same_mode / 2) continue;
      if (block_.is_concave) return &mode;
      // The latent coordinates may have another mode at the same scales.
      const std::optional<LatentGaussian> there = condition_near(laplace_, at_, mode.whitening.mean());
      if (!there) continue;
      std::vector<double> apart = gather(there->point, block_.latent);
      add_multiple(apart, -1, gather(mode.conditional.point, block_.latent));
      laplace_.cholesky().multiply_upper(mode.conditional.factor, apart);
      if (dot(apart, apart) < settings.same_mode) return &mode;
    }
    return nullptr;
  }

  /// Returns false at the top, or where no step gains anything.
  bool step() {
    const std::vector<double> direction = times(covariance_, gradient_);
    const double slope = dot(direction, gradient_);
    if (!(slope > settings.tolerance)) return false;
    double longest = 0;
    for (const double change : direction) longest = std::max(longest, std::abs(change));
    const std::vector<double> from = scales_;
    std::vector<double> fall = gradient_;
    double share = std::min(1.0, reach_ / longest);
    for (int halving = 0; halving < settings.most_halvings; ++halving, share /= 3) {
      std::vector<double> trial = from;
      add_multiple(trial, share, direction);
      std::optional<LatentGaussian> next = condition_near(laplace_, at_, trial);
      if (!next || !(next->log_marginal > at_.log_marginal + 1e-4 * share * slope) ||
          !move_to(std::move(next)))
        continue;
      reach_ = std::max(settings.first_reach, 2 * share * longest);
      add_multiple(trial, -1, from);
      add_multiple(fall, -1, gradient_);
      learn(trial, fall);
      return true;
    }
    return false;
  }

  void learn(std::span<const double> move, std::span<const double> fall) {
    const double overlap = dot(move, fall);
    if (!(overlap > 0)) {
      // The density is not concave here, so longer steps leave sooner.
      for (double& entry : covariance_) entry *= 2;
      return;
    }
    std::vector<double> image = times(covariance_, fall);
    // Far from the mode the curvature is far greater, and BFGS is slow to lengthen its steps (Al-Baali 1998).
    const double growth = std::clamp(overlap / dot(image, fall), 1.0, 10.0);
    for (double& entry : covariance_) entry *= growth;
    for (double& entry : image) entry *= growth;
    const double outer = 1 + dot(image, fall) / overlap;
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t j = 0; j < size_; ++j)
        covariance_[i * size_ + j] +=
            (outer * move[i] * move[j] - move[i] * image[j] - image[i] * move[j]) / overlap;
    }
  }

  Laplace& laplace_;
  const LatentBlock& block_;
  std::size_t size_;
  std::span<const MarginalMode> known_;
  double budget_;

  LatentGaussian at_;
  std::vector<double> scales_, gradient_, covariance_;
  double reach_ = settings.first_reach;
};

}  // namespace

std::optional<LatentGaussian> condition_near(Laplace& laplace, const LatentGaussian& near,
                                             std::span<const double> scales) {
  std::vector<double> start = near.point;
  scatter(scales, laplace.block().scales, start);
  return laplace.condition(std::move(start), settings.latent_tolerance, near.factor);
}

std::optional<std::vector<double>> marginal_precision(Laplace& laplace, const LatentGaussian& at,
                                                      std::span<const double> covariance) {
  const LatentBlock& block = laplace.block();
  const std::size_t size = block.scales.size();
  const auto centre = laplace.marginal_gradient(at);
  if (!centre) return std::nullopt;
  std::vector<double> precision(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    std::vector<double> moved = gather(at.point, block.scales);
    const double step =
        settings.difference_step * std::min(std::sqrt(covariance[i * size + i]), 1 + std::abs(moved[i]));
    moved[i] += step;
    const std::optional<LatentGaussian> beside = condition_near(laplace, at, moved);
    const auto gradient = beside ? laplace.marginal_gradient(*beside) : std::nullopt;
    if (!gradient) return std::nullopt;
    for (std::size_t j = 0; j < size; ++j) {
      const double half = ((*centre)[j] - (*gradient)[j]) / (2 * step);
      precision[i * size + j] += half;
      precision[j * size + i] += half;
    }
    if (block.is_constrained[i] != 0) precision[i * size + i] += settings.least_precision;
  }
  if (!std::isfinite(dot(precision, precision))) return std::nullopt;
  return precision;
}

std::optional<MarginalMode> find_marginal_mode(Laplace& laplace, std::vector<double> start,
                                               std::span<const MarginalMode> known, double budget) {
  return Climb(laplace, known, budget).run(std::move(start));
}

}  // namespace jrjc

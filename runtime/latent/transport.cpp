#include "runtime/latent/transport.h"

#include <algorithm>
#include <cmath>

#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

/// A Hessian from within a tenth of a standard deviation of the mode is as good as the mode's.
constexpr double mode_tolerance = 0.01;

}  // namespace

Transport::Transport(Density& density, std::shared_ptr<const LatentFit> fit,
                     std::span<const std::size_t> order)
    : fit_(std::move(fit)),
      block_(fit_->block),
      laplace_(density, block_),
      mixture_(fit_->scales),
      anchor_latent_(gather(fit_->anchor.point, block_.latent)) {
  Archive().require(fit_->anchor.factor.size() == laplace_.cholesky().factor_size());
  anchor_log_determinant_ = laplace_.cholesky().log_determinant(fit_->anchor.factor);
  std::vector<std::size_t> ranks(order.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  for (const std::size_t coordinate : block_.scales) scale_ranks_.push_back(ranks[coordinate]);
  for (const std::size_t coordinate : block_.latent) latent_ranks_.push_back(ranks[coordinate]);
}

std::shared_ptr<const Transport::Frame> Transport::frame_at(std::span<const double> scales) {
  for (const auto& known : {last_frame_, located_.frame}) {
    if (known && std::ranges::equal(known->scales, scales)) return known;
  }
  Frame frame{.scales = {scales.begin(), scales.end()},
              .conditional = {.point = fit_->anchor.point},
              .shapes = fit_->latent_shapes.at(scales),
              .log_determinant = anchor_log_determinant_};
  std::vector<double>& predicted = frame.conditional.point;
  scatter(scales, block_.scales, predicted);
  std::vector<double> start = fit_->is_frozen ? std::vector<double>() : predicted;
  if (!fit_->slopes.empty()) {
    std::vector<double> latent = anchor_latent_;
    for (std::size_t i = 0; i < scales.size(); ++i)
      add_multiple(latent, scales[i] - fit_->whitening.mean()[i], slope(i));
    scatter(latent, block_.latent, predicted);
    if (!fit_->is_frozen && laplace_.log_density(predicted) >= laplace_.log_density(start)) start = predicted;
  }
  if (auto conditional = fit_->is_frozen
                             ? std::nullopt
                             : laplace_.condition(std::move(start), mode_tolerance, fit_->anchor.factor)) {
    frame.conditional = std::move(*conditional);
    frame.log_determinant = laplace_.cholesky().log_determinant(frame.conditional.factor);
  }
  return last_frame_ = std::make_shared<const Frame>(std::move(frame));
}

Transport::Place Transport::place_at(std::shared_ptr<const Frame> frame, std::vector<double> standard) const {
  std::vector<double> offsets = standard;
  const double log_jacobian = fit_->latent_shapes.apply(frame->shapes, offsets) - frame->log_determinant;
  laplace_.cholesky().solve_upper(factor_of(*frame), offsets);
  std::vector<double> point = frame->conditional.point;
  for (std::size_t i = 0; i < offsets.size(); ++i) point[block_.latent[i]] += offsets[i];
  return {std::move(frame), std::move(standard), std::move(point), log_jacobian};
}

const Transport::Place& Transport::locate(std::span<const double> point) {
  if (std::ranges::equal(located_.point, point)) return located_;
  located_.frame = frame_at(gather(point, block_.scales));
  const Frame& frame = *located_.frame;
  located_.point.assign(point.begin(), point.end());
  located_.standard.resize(block_.latent.size());
  for (std::size_t i = 0; const std::size_t coordinate : block_.latent)
    located_.standard[i++] = point[coordinate] - frame.conditional.point[coordinate];
  laplace_.cholesky().multiply_upper(factor_of(frame), located_.standard);
  located_.log_jacobian = fit_->latent_shapes.undo(frame.shapes, located_.standard) - frame.log_determinant;
  return located_;
}

std::vector<double> Transport::whiten_gradient(const Frame& frame, std::span<const double> gradient) const {
  std::vector<double> result = gather(gradient, block_.latent);
  laplace_.cholesky().solve_lower(factor_of(frame), result);
  return result;
}

std::vector<double> Transport::pull_back(const Place& place, std::span<const double> gradient,
                                         std::span<double> scale_gradient) const {
  if (!scale_gradient.empty()) {
    const std::vector<double> of_latent = gather(gradient, block_.latent);
    for (std::size_t i = 0; i < scale_gradient.size(); ++i)
      scale_gradient[i] = gradient[block_.scales[i]] + dot(of_latent, slope(i));
  }
  std::vector<double> result = whiten_gradient(*place.frame, gradient);
  fit_->latent_shapes.pull_back(place.frame->shapes, place.standard, result, scale_gradient);
  return result;
}

double Transport::reshape_locals(std::span<double> scales, bool undoes) const {
  const Reshaping& shapes = fit_->local_shapes;
  const std::span<double> locals = scales.subspan(block_.global_count);
  return undoes ? shapes.undo(shapes.at(scales), locals) : shapes.apply(shapes.at(scales), locals);
}

double Transport::scale_log_density(std::span<const double> scales) {
  std::vector<double> described(scales.begin(), scales.end());
  const double log_jacobian = reshape_locals(described, true);
  return mixture_.log_density(described) - log_jacobian;
}

double Transport::draw_scales(Random& random, std::span<double> scales) {
  const double log_density = mixture_.draw(random, scales);
  return log_density - reshape_locals(scales, false);
}

double Transport::log_density(std::span<const double> point) {
  const Place& place = locate(point);
  return scale_log_density(place.frame->scales) + standard_normal_log_density(place.standard) -
         place.log_jacobian;
}

double Transport::draw(Random& random, std::span<double> point) {
  return colour(standard_normals(dimension(), random), random, point);
}

double Transport::draw_latent(Random& random, std::span<double> point) {
  const Place place =
      place_at(frame_at(gather(point, block_.scales)), standard_normals(block_.latent.size(), random));
  std::ranges::copy(place.point, point.begin());
  return scale_log_density(place.frame->scales) + standard_normal_log_density(place.standard) -
         place.log_jacobian;
}

double Transport::whiten(std::span<const double> point, Random& random, std::span<double> standard) {
  const Place& place = locate(point);
  std::vector<double> described = place.frame->scales;
  reshape_locals(described, true);
  std::vector<double> whitened(described.size());
  mixture_.whiten(described, random, whitened);
  scatter(whitened, scale_ranks_, standard);
  scatter(place.standard, latent_ranks_, standard);
  return log_density(point);
}

double Transport::colour(std::span<const double> standard, Random& random, std::span<double> point) {
  std::vector<double> scales(block_.scales.size());
  double log_density = mixture_.colour(gather(standard, scale_ranks_), random, scales);
  log_density -= reshape_locals(scales, false);
  const Place place = place_at(frame_at(scales), gather(standard, latent_ranks_));
  std::ranges::copy(place.point, point.begin());
  return log_density + standard_normal_log_density(place.standard) - place.log_jacobian;
}

}  // namespace jrjc

#include "runtime/kernels/find_steps.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

namespace jrjc {
namespace {

/// Smaller steps in the log density do not trouble NUTS.
constexpr double least_step = 1e-3;
constexpr int bisections = 36;
/// A step keeps its size over this many last bisections, while a steep slope or a kink shrinks.
constexpr int confirming_bisections = 6;
/// Enough to cross what the bisections have located, as a share of the segment.
constexpr double nudge = 1.0 / (1U << (bisections - 16U));
/// No chain goes where the log density has fallen by this much.
constexpr double faded = 30;

struct Probe {
  double at;
  double height;
  double slope;
};

/// The change from one probe to the other that the trapezoid rule on the slopes does not explain.
double unexplained(const Probe& left, const Probe& right) {
  return std::abs(right.height - left.height - (left.slope + right.slope) / 2 * (right.at - left.at));
}

/// The density along `origin + at * direction`.
class Line {
 public:
  Line(Density& density, std::span<const double> origin, std::span<const double> direction,
       std::int64_t& evaluations)
      : density_(density),
        origin_(origin),
        direction_(direction),
        gradient_(origin.size()),
        evaluations_(evaluations) {}

  [[nodiscard]] std::vector<double> point(double at) const {
    std::vector<double> result(origin_.size());
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = origin_[i] + at * direction_[i];
    return result;
  }

  std::optional<Probe> probe(double at) {
    ++evaluations_;
    Probe result{at, density_.log_density_gradient(point(at), gradient_), 0};
    for (std::size_t i = 0; i < gradient_.size(); ++i) {
      if (direction_[i] != 0) result.slope += gradient_[i] * direction_[i];
    }
    return std::isfinite(result.height) && std::isfinite(result.slope) ? std::optional(result) : std::nullopt;
  }

 private:
  Density& density_;
  std::span<const double> origin_;
  std::span<const double> direction_;
  std::vector<double> gradient_;
  std::int64_t& evaluations_;
};

struct Step {
  double at;
  double size;
};

std::optional<Step> locate_step(Line& line) {
  auto left = line.probe(0);
  auto right = line.probe(1);
  if (!left || !right) return std::nullopt;
  double earlier_size = 0;
  for (int remaining = bisections; remaining > 0; --remaining) {
    const double size = unexplained(*left, *right);
    if (size < least_step + 1e-9 * std::abs(left->height)) return std::nullopt;
    if (remaining == confirming_bisections) earlier_size = size;
    const auto middle = line.probe((left->at + right->at) / 2);
    if (!middle) return std::nullopt;
    (unexplained(*left, *middle) > unexplained(*middle, *right) ? right : left) = middle;
  }
  const double size = unexplained(*left, *right);
  return size > earlier_size / 2 ? std::optional(Step{left->at, size}) : std::nullopt;
}

}  // namespace

std::vector<std::size_t> find_steps(Density& density, std::span<const double> from,
                                    std::span<const double> to, std::int64_t& evaluations) {
  std::vector<double> direction(from.size());
  std::ranges::transform(to, from, direction.begin(), std::minus());
  Line segment(density, from, direction, evaluations);
  const auto step = locate_step(segment);
  if (!step) return {};

  const std::vector<double> edge = segment.point(step->at);
  std::vector<std::size_t> crossing;
  std::vector<double> axis(from.size());
  for (std::size_t i = 0; i < axis.size(); ++i) {
    if (direction[i] == 0) continue;
    axis[i] = direction[i];
    Line line(density, edge, axis, evaluations);
    const auto before = line.probe(-nudge);
    const auto after = line.probe(nudge);
    if (before && after && unexplained(*before, *after) > step->size / 2) crossing.push_back(i);
    axis[i] = 0;
  }
  return crossing;
}

std::vector<std::size_t> find_wall(Density& density, std::span<const double> from, std::span<const double> to,
                                   std::int64_t& evaluations) {
  std::vector<double> direction(from.size());
  std::ranges::transform(to, from, direction.begin(), std::minus());
  Line segment(density, from, direction, evaluations);
  if (segment.probe(1)) return {};
  const auto start = segment.probe(0);
  if (!start) return {};
  Probe inside = *start;
  for (int halvings = 1; halvings <= bisections; ++halvings) {
    inside = segment.probe(inside.at + std::ldexp(1.0, -halvings)).value_or(inside);
    if (inside.height < start->height - faded) return {};
  }

  const std::vector<double> edge = segment.point(inside.at);
  std::vector<std::size_t> crossing;
  std::vector<double> axis(from.size());
  for (std::size_t i = 0; i < axis.size(); ++i) {
    if (direction[i] == 0) continue;
    axis[i] = direction[i];
    Line line(density, edge, axis, evaluations);
    if (!line.probe(-nudge) || !line.probe(nudge)) crossing.push_back(i);
    axis[i] = 0;
  }
  return crossing;
}

}  // namespace jrjc

#include "runtime/kernels/explain_wall.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "jrjc/error.h"

namespace jrjc {
namespace {

constexpr struct WallSettings {
  /// No chain goes where the log density has fallen by this much.
  double faded = 30;
  /// The steps along a coordinate are the powers of two between these.
  int least_power = -20, greatest_power = 20;
  int bisections = 40;
  /// Of a large model, evenly spaced ones are tried.
  std::size_t most_coordinates = 100;
  /// A bound that is smaller than this share of the distance to it is zero.
  double rounding = 1e-6;
} settings;

/// Two points, close together on its two sides.
struct Wall {
  std::vector<double> inside, outside;
};

std::optional<Wall> wall_along(Density& density, std::span<const double> point, std::size_t coordinate,
                               double sign) {
  const double lowest = density.log_density(point) - settings.faded;
  Wall wall{{point.begin(), point.end()}, {point.begin(), point.end()}};
  std::vector<double> trial = wall.inside;
  bool is_bracketed = false;
  const auto try_at = [&](double value) {
    trial[coordinate] = value;
    const double log_density = density.log_density(trial);
    is_bracketed = is_bracketed || !std::isfinite(log_density);
    (std::isfinite(log_density) ? wall.inside : wall.outside)[coordinate] = value;
    return log_density;
  };
  for (int power = settings.least_power; !is_bracketed; ++power) {
    const double log_density = try_at(point[coordinate] + std::ldexp(sign, power));
    if (power == settings.greatest_power || (!is_bracketed && log_density < lowest)) return std::nullopt;
  }
  for (int count = 0; count < settings.bisections; ++count)
    try_at(std::midpoint(wall.inside[coordinate], wall.outside[coordinate]));
  if (density.log_density(wall.inside) < lowest) return std::nullopt;
  return wall;
}

std::string describe(Evaluator& evaluator, std::span<const double> point, std::size_t coordinate,
                     const Wall& wall) {
  const Variable& variable = *std::ranges::find_if(evaluator.variables(), [&](const Variable& each) {
    return coordinate < each.coordinate_offset + each.coordinate_count;
  });
  std::vector<double> from(evaluator.draw_size());
  std::vector<double> to(from);
  evaluator.write_draw(point, nullptr, from);
  evaluator.write_draw(wall.inside, nullptr, to);
  std::size_t moved = variable.offset;
  for (std::size_t i = moved; i < variable.offset + variable.size; ++i)
    moved = std::abs(to[i] - from[i]) > std::abs(to[moved] - from[moved]) ? i : moved;
  const double distance = to[moved] - from[moved];
  const std::string reason = evaluator.explain_rejection(wall.outside);
  const double bound = std::abs(to[moved]) < settings.rounding * std::abs(distance) ? 0 : to[moved];
  return fmt::format(
      "The density ends where '{0}' is {1:.4g}, which makes transitions diverge. Declare <{2}={1:.4g}> at "
      "{3}, "
      "or the expression that gives it. The edge comes from {4}.",
      variable.name, bound, distance > 0 ? "upper" : "lower", variable.location,
      reason.substr(0, std::min(reason.find(": rejected"), reason.find('\n'))));
}

}  // namespace

std::string explain_wall(Evaluator& evaluator, std::span<const double> point) {
  const std::size_t stride = 1 + point.size() / settings.most_coordinates;
  try {
    for (const Variable& variable : evaluator.variables()) {
      for (std::size_t i = 0; i < variable.coordinate_count; i += stride) {
        for (const double sign : {-1.0, 1.0}) {
          const std::size_t coordinate = variable.coordinate_offset + i;
          if (const std::optional<Wall> wall = wall_along(evaluator, point, coordinate, sign))
            return describe(evaluator, point, coordinate, *wall);
        }
      }
    }
  } catch (const InputError&) {
    // A fault of the program where no chain has been is no reason to stop the run.
    return {};
  }
  return {};
}

}  // namespace jrjc

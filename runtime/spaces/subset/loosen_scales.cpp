#include "runtime/spaces/subset/loosen_scales.h"

#include <cmath>

namespace jrjc::family {
namespace {

/// Of the logarithm of a scale.
constexpr double widening = 3;
/// A centred prior is widened again until that changes the curvature by less than the second share.
constexpr int most_widenings = 4;
constexpr double negligible_curvature = 1e-4;

bool is_close(double first, double second) { return std::abs(first - second) < 1e-6 * std::abs(second); }

}  // namespace

std::optional<ExpansionOrigin> loosen_scales(const SubsetFamily& family, const ExpansionOrigin& origin,
                                             std::span<const std::size_t> shared) {
  Subset probe(family);
  probe.chosen = family.fallback;
  if (!family.vanishes_at_zero || family.slots.empty() || !probe.select()) return std::nullopt;
  std::vector<double>& point = probe.state.point;
  const std::size_t size = family.prior.entries(origin.chosen);
  for (std::size_t i = 0; i < family.shared.size(); ++i)
    point[probe.shared_at(i)] = origin.point[family.shared[i].at(size)];
  std::vector<double> gradient(point.size());
  // Along the slots' diagonal, at `value`. At zero a prior that is centred there adds nothing to it.
  const auto slope_at = [&](double value) {
    std::vector<std::size_t> positions;
    for (const Candidate candidate : probe.chosen) {
      for (std::size_t slot = 0; slot < family.width(candidate); ++slot)
        point[positions.emplace_back(probe.slot_at(candidate, slot))] = value;
    }
    probe.evaluator->log_density_gradient(point, gradient);
    double sum = 0;
    for (const std::size_t position : positions) sum += gradient[position];
    return sum;
  };
  const double at_zero = slope_at(0);
  const double at_one = slope_at(1);

  ExpansionOrigin loose = origin;
  for (const std::size_t i : shared) {
    if (!family.shared[i].is_constrained) continue;
    double& scale = point[probe.shared_at(i)];
    const double before = scale;
    scale += widening;
    const double new_at_zero = slope_at(0);
    const double change_at_one = slope_at(1) - at_one;
    scale = before;
    double& loosened = loose.point[family.shared[i].at(size)];
    if (is_close(new_at_zero, at_zero) && std::abs(change_at_one) > 0) {
      // A precision loosens as it falls.
      const double step = std::copysign(widening, change_at_one);
      double last = at_one;
      for (int count = 0; count < most_widenings; ++count) {
        scale += step;
        const double next = slope_at(1);
        if (!(next - last > negligible_curvature * (at_zero - next))) break;
        last = next;
        loosened += step;
      }
      scale = before;
    } else if (is_close(new_at_zero, at_zero * std::exp(widening))) {
      // It multiplies the slots, as in a non-centred prior.
      loosened += widening;
      for (const Place& slot : family.slots) {
        for (std::size_t rank = 0; rank < size; ++rank)
          loose.point[slot.at(size, rank)] /= std::exp(widening);
      }
    }
  }
  if (loose.point == origin.point) return std::nullopt;
  return loose;
}

}  // namespace jrjc::family

#include "runtime/kernels/arms.h"

#include <algorithm>
#include <cmath>

namespace jrjc {
namespace {

using Knot = Envelope::Knot;

constexpr double spacing = 0.85;
constexpr int most_refinements = 80;
constexpr int most_rejections = 100;
/// A mode counts as found when a knot next to the highest is within this much of it.
constexpr double resolved_fall = 4;

/// The conditional density of t, where the coordinate is centre + scale sinh(t). Tails that fall like a power
/// become exponential, as the envelope's are, and evenly spaced abscissae reach any distance in few steps.
class SinhConditional {
 public:
  SinhConditional(Conditional& conditional, double centre, double scale)
      : conditional_(conditional), centre_(centre), scale_(scale) {}

  [[nodiscard]] double value(double at) const { return centre_ + scale_ * std::sinh(at); }
  static double log_derivative(double at) { return std::abs(at) + std::log1p(std::exp(-2 * std::abs(at))); }

  Knot knot(double at) { return {at, conditional_.log_density_at(value(at)) + log_derivative(at)}; }
  [[nodiscard]] Knot current() const {
    const double at = std::asinh((conditional_.value() - centre_) / scale_);
    return {at, conditional_.log_density() + log_derivative(at)};
  }

 private:
  Conditional& conditional_;
  double centre_;
  double scale_;
};

/// Places abscissae until the density falls at both ends and its highest mode is resolved. They depend on the
/// conditional alone, and on a random shift, so that no mode lies between two of them every time.
void place_first_knots(SinhConditional& density, Envelope& envelope, Random& random) {
  envelope.clear();
  const double shift = random.uniform() - 0.5;
  for (int k = -2; k <= 2; ++k) envelope.insert(density.knot((k + shift) * spacing));
  for (int refinement = 0; refinement < most_refinements; ++refinement) {
    const auto& knots = envelope.knots();
    const auto best = std::ranges::max_element(knots, {}, &Knot::height);
    const bool found_none = !std::isfinite(best->height);
    const bool rises_left = knots[0].height > knots[1].height;
    const bool rises_right = knots.back().height > knots[knots.size() - 2].height;
    if (rises_left || (found_none && refinement % 2 == 0)) {
      envelope.insert(density.knot(knots[0].at - spacing));
    } else if (rises_right || found_none) {
      envelope.insert(density.knot(knots.back().at + spacing));
    } else if (best != knots.begin() && best + 1 != knots.end() &&
               best->height - std::max(best[-1].height, best[1].height) > resolved_fall) {
      const Knot& farther = best->at - best[-1].at > best[1].at - best->at ? best[-1] : best[1];
      envelope.insert(density.knot((best->at + farther.at) / 2));
    } else {
      return;
    }
  }
}

/// A rejected point that is next to a knot teaches little, so the middle of its interval is added instead.
void learn_from_rejection(Knot rejected, SinhConditional& density, Envelope& envelope) {
  const auto& knots = envelope.knots();
  const auto right = std::ranges::lower_bound(knots, rejected.at, {}, &Knot::at);
  if (right != knots.begin() && right != knots.end()) {
    const double share = (rejected.at - right[-1].at) / (right->at - right[-1].at);
    if (share < 0.02 || share > 0.98) return envelope.insert(density.knot((right[-1].at + right->at) / 2));
  }
  envelope.insert(rejected);
}

}  // namespace

double arms_update(Conditional conditional, double centre, double scale, Envelope& envelope, Random& random) {
  SinhConditional density(conditional, centre, scale);
  place_first_knots(density, envelope, random);
  for (int rejection = 0; rejection < most_rejections; ++rejection) {
    envelope.build();
    const double at = envelope.draw(random);
    const double log_density = conditional.log_density_at(density.value(at));
    const Knot candidate{at, log_density + SinhConditional::log_derivative(at)};
    const double excess = candidate.height - envelope.height_at(at);
    if (!(excess > -random.exponential())) {
      learn_from_rejection(candidate, density, envelope);
      continue;
    }
    // The candidate's density is the lesser of the target and the envelope, so only what the target has above
    // the envelope is left in the Hastings ratio.
    const Knot current = density.current();
    const double current_excess = current.height - envelope.height_at(current.at);
    const double acceptance = acceptance_probability(std::max(0.0, excess) - std::max(0.0, current_excess));
    if (random.uniform() < acceptance) conditional.move_to(density.value(at), log_density);
    return acceptance;
  }
  return 0;
}

}  // namespace jrjc

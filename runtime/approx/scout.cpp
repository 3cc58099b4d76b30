#include "runtime/approx/scout.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/kernels/start.h"

namespace jrjc {
namespace {

enum class Plan : std::uint8_t { Random, Around, Mirrored, PartlyMirrored, Zero, PartlyZero, Shuffled };

struct Sortie {
  Plan plan;
  /// The multiple of the known mode's spread at which the start is drawn.
  double reach = 1;
};

constexpr auto sorties = std::to_array<Sortie>({{Plan::Random},
                                                {Plan::Mirrored},
                                                {Plan::Around, 20},
                                                {Plan::Shuffled},
                                                {Plan::Zero},
                                                {Plan::Around, 6},
                                                {Plan::Random},
                                                {Plan::Around, 60},
                                                {Plan::PartlyMirrored},
                                                {Plan::Random},
                                                {Plan::PartlyZero},
                                                {Plan::Around, 200}});

void rearrange(Plan plan, std::vector<double>& point, Random& random) {
  const bool partly = plan == Plan::PartlyMirrored || plan == Plan::PartlyZero;
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (partly && random.uniform() < 0.5) continue;
    switch (plan) {
      case Plan::Around: break;
      case Plan::Random: point[i] = 4 * random.uniform() - 2; break;
      case Plan::Mirrored:
      case Plan::PartlyMirrored: point[i] = -point[i]; break;
      case Plan::Zero:
      case Plan::PartlyZero: point[i] *= 1e-4; break;
      case Plan::Shuffled: std::swap(point[i], point[random.index(i + 1)]); break;
    }
  }
}

}  // namespace

std::optional<State> scouting_start(Density& density, Mixture& known, std::int64_t turn, bool with_gradient,
                                    Random& random) {
  constexpr int most_attempts = 8;
  Sortie sortie = sorties.at(static_cast<std::size_t>(turn) % sorties.size());
  State start{.point = std::vector<double>(known.dimension())};
  std::vector<double> standard(known.dimension());
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    for (double& value : standard) value = sortie.reach * random.normal();
    known.colour(standard, random, start.point);
    rearrange(sortie.plan, start.point, random);
    if (evaluate_start(density, with_gradient, start)) return start;
    sortie.reach = std::max(1.0, sortie.reach / 2);
  }
  return std::nullopt;
}

}  // namespace jrjc

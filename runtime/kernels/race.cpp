#include "runtime/kernels/race.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace jrjc {
namespace {

/// There are this many challengers, and up to the second number while they are cheap or find other regions.
constexpr int fewest_challengers = 2;
constexpr int most_challengers = 8;
constexpr std::int64_t cheap_evaluations = 1000;
constexpr std::int64_t race_steps = 36;
/// The log density is averaged over this many last steps.
constexpr std::int64_t judged_steps = 8;
/// The race takes at most this share of warm-up, or is not held.
constexpr double largest_share = 0.2;

struct Finish {
  Runner runner;
  /// Of the region that it reached: each coordinate's variance, and a rough log of the mass.
  std::vector<double> variances;
  double log_mass = 0;

  [[nodiscard]] bool is_near(const State& other) const {
    double squares = 0;
    for (std::size_t i = 0; i < variances.size(); ++i)
      squares += std::pow(other.point[i] - runner.state.point[i], 2) / variances[i];
    // Two draws of one normal are on average 2 apart in each coordinate.
    return squares < 6 * static_cast<double>(variances.size());
  }
};

}  // namespace

Runner race(Density& density, const KernelSettings& settings, std::int64_t warmup,
            const std::function<State()>& start, Random& random) {
  const auto length = static_cast<double>(warmup);
  if (!needs(settings).gradient || density.dimension() == 0 || race_steps > largest_share * length)
    return {make_kernel(density, settings), start()};

  // The error of a rough log mass grows with the dimension.
  const double margin = 10 + static_cast<double>(density.dimension()) / 2;
  std::int64_t evaluations = 0;
  Finish leader;
  bool has_several_modes = false;
  for (int turn = 0; turn <= most_challengers; ++turn) {
    if (turn > fewest_challengers && !has_several_modes &&
        evaluations - leader.runner.evaluations > cheap_evaluations)
      break;
    Finish finish{{make_kernel(density, settings), start()}};
    Runner& runner = finish.runner;
    const auto has_joined_leader = [&] {
      return turn > 0 && leader.is_near(runner.state) &&
             runner.state.log_density < leader.runner.state.log_density + margin;
    };
    for (; runner.steps < race_steps && !has_joined_leader(); ++runner.steps) {
      evaluations += runner.kernel->warm_up(runner.state, random, static_cast<double>(runner.steps) / length)
                         .evaluations;
      if (runner.steps >= race_steps - judged_steps)
        finish.log_mass += runner.state.log_density / judged_steps;
    }
    if (runner.steps < race_steps) continue;
    finish.variances = runner.kernel->tuning().variances;
    for (const double variance : finish.variances) finish.log_mass += std::log(variance) / 2;
    has_several_modes =
        has_several_modes || (turn > 0 && std::abs(finish.log_mass - leader.log_mass) > margin);
    if (turn == 0) runner.evaluations = evaluations;
    if (turn == 0 || finish.log_mass > leader.log_mass + margin) leader = std::move(finish);
  }
  leader.runner.evaluations = evaluations;
  return std::move(leader.runner);
}

}  // namespace jrjc

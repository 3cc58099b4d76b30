#include "runtime/kernels/multi_start.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace jrjc {
namespace {

/// There are this many restarts, and up to the second number while they are cheap or find other regions.
constexpr int fewest_restarts = 2;
constexpr int most_restarts = 8;
constexpr std::int64_t cheap_evaluations = 1000;
constexpr std::int64_t trial_steps = 36;
/// The log density is averaged over this many last steps.
constexpr std::int64_t judged_steps = 8;
/// A trial takes at most this share of warm-up, or there is only one start.
constexpr double largest_share = 0.2;

struct Trial {
  StartedChain chain;
  /// Of the region that it reached: each coordinate's variance, and a rough log of the mass.
  std::vector<double> variances;
  double log_mass = 0;

  [[nodiscard]] bool is_near(const State& other) const {
    double squares = 0;
    for (std::size_t i = 0; i < variances.size(); ++i)
      squares += std::pow(other.point[i] - chain.state.point[i], 2) / variances[i];
    // Two draws of one normal are on average 2 apart in each coordinate.
    return squares < 6 * static_cast<double>(variances.size());
  }
};

}  // namespace

StartedChain multi_start(Density& density, const KernelSettings& settings, std::int64_t warmup,
                         const std::function<State()>& start, Random& random) {
  const auto length = static_cast<double>(warmup);
  if (!needs(settings).gradient || density.dimension() == 0 || trial_steps > largest_share * length)
    return {make_kernel(density, settings), start()};

  // The error of a rough log mass grows with the dimension.
  const double margin = 10 + static_cast<double>(density.dimension()) / 2;
  std::int64_t evaluations = 0;
  Trial best;
  bool has_several_modes = false;
  for (int turn = 0; turn <= most_restarts; ++turn) {
    if (turn > fewest_restarts && !has_several_modes &&
        evaluations - best.chain.evaluations > cheap_evaluations)
      break;
    Trial trial{{make_kernel(density, settings), start()}};
    StartedChain& chain = trial.chain;
    const auto has_joined_best = [&] {
      return turn > 0 && best.is_near(chain.state) &&
             chain.state.log_density < best.chain.state.log_density + margin;
    };
    for (; chain.steps < trial_steps && !has_joined_best(); ++chain.steps) {
      evaluations +=
          chain.kernel->warm_up(chain.state, random, static_cast<double>(chain.steps) / length).evaluations;
      if (chain.steps >= trial_steps - judged_steps) trial.log_mass += chain.state.log_density / judged_steps;
    }
    if (chain.steps < trial_steps) continue;
    trial.variances = chain.kernel->tuning().variances;
    for (const double variance : trial.variances) trial.log_mass += std::log(variance) / 2;
    has_several_modes = has_several_modes || (turn > 0 && std::abs(trial.log_mass - best.log_mass) > margin);
    if (turn == 0) chain.evaluations = evaluations;
    if (turn == 0 || trial.log_mass > best.log_mass + margin) best = std::move(trial);
  }
  best.chain.evaluations = evaluations;
  return std::move(best.chain);
}

}  // namespace jrjc

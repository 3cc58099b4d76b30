#include "runtime/kernels/multi_start.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace jrjc {
namespace {

constexpr struct RestartSettings {
  /// There are this many restarts, and up to the second number while they are cheap or find other regions.
  int fewest = 2, most = 8;
  std::int64_t cheap_evaluations = 1000;
  /// The log density is averaged over the last few steps of a trial.
  std::int64_t trial_steps = 36, judged_steps = 8;
  /// A trial takes at most this share of warm-up, or there is only one start.
  double largest_share = 0.2;
  /// The mean squared distance, in variances, within which two trials found one region. Two draws of one
  /// normal have 2.
  double same_region = 6;
  /// By how much a rough log mass must be greater, beside half the dimension, with which its error grows.
  double margin = 10;
} restarts;

struct Trial {
  StartedChain chain;
  /// Of the region that it reached: each coordinate's variance, and a rough log of the mass.
  std::vector<double> variances;
  double log_mass = 0;

  [[nodiscard]] bool is_near(const State& other) const {
    double squares = 0;
    for (std::size_t i = 0; i < variances.size(); ++i)
      squares += std::pow(other.point[i] - chain.state.point[i], 2) / variances[i];
    return squares < restarts.same_region * static_cast<double>(variances.size());
  }
};

}  // namespace

StartedChain multi_start(Density& density, const KernelSettings& settings, std::int64_t warmup,
                         const std::function<State()>& start, Random& random) {
  const auto length = static_cast<double>(warmup);
  if (!needs(settings).gradient || density.dimension() == 0 ||
      restarts.trial_steps > restarts.largest_share * length)
    return {make_kernel(density, settings), start()};

  const double margin = restarts.margin + static_cast<double>(density.dimension()) / 2;
  std::int64_t evaluations = 0;
  Trial best;
  bool has_several_modes = false;
  for (int turn = 0; turn <= restarts.most; ++turn) {
    if (turn > restarts.fewest && !has_several_modes &&
        evaluations - best.chain.evaluations > restarts.cheap_evaluations)
      break;
    Trial trial{{make_kernel(density, settings), start()}};
    StartedChain& chain = trial.chain;
    const auto has_joined_best = [&] {
      return turn > 0 && best.is_near(chain.state) &&
             chain.state.log_density < best.chain.state.log_density + margin;
    };
    for (; chain.steps < restarts.trial_steps && !has_joined_best(); ++chain.steps) {
      evaluations +=
          chain.kernel->warm_up(chain.state, random, static_cast<double>(chain.steps) / length).evaluations;
      if (chain.steps >= restarts.trial_steps - restarts.judged_steps)
        trial.log_mass += chain.state.log_density / restarts.judged_steps;
    }
    if (chain.steps < restarts.trial_steps) continue;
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

#include "runtime/kernels/start.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>

#include "jrjc/error.h"

namespace jrjc {
namespace {

struct Round {
  double radius;
  int attempts;
};
constexpr std::array<Round, 5> rounds{{{2, 100}, {0.5, 50}, {0.01, 10}, {6, 100}, {30, 100}}};
/// Reasons are collected from this many first attempts.
constexpr int explained_attempts = 20;

/// The points that are tried after the first possible one.
constexpr int rival_starts = 7;

std::string reason_for_failure(Density& density, const State& state) {
  if (!std::isfinite(state.log_density)) return density.explain_rejection(state.point);
  const auto slope = std::ranges::find_if(state.gradient, [](double value) { return !std::isfinite(value); });
  return fmt::format(
      "the gradient is {} along unconstrained coordinate {}, although the log density is finite", *slope,
      slope - state.gradient.begin() + 1);
}

/// Reasons that differ only in their values begin with the same `file:line:column`.
std::string commonest(const std::vector<std::string>& reasons) {
  const auto statement = [](const std::string& reason) { return reason.substr(0, reason.find(": ")); };
  std::map<std::string, int> counts;
  for (const std::string& reason : reasons) ++counts[statement(reason)];
  return *std::ranges::max_element(reasons, {},
                                   [&](const std::string& reason) { return counts[statement(reason)]; });
}

}  // namespace

bool evaluate_start(Density& density, bool with_gradient, State& state) {
  state.has_gradient = with_gradient;
  state.gradient.resize(with_gradient ? state.point.size() : 0);
  state.log_density = with_gradient ? density.log_density_gradient(state.point, state.gradient)
                                    : density.log_density(state.point);
  return std::isfinite(state.log_density) &&
         std::ranges::all_of(state.gradient, [](double slope) { return std::isfinite(slope); });
}

State find_start(Density& density, Random& random, bool with_gradient,
                 const std::function<void(std::span<double>)>& impose) {
  State state{.point = std::vector<double>(density.dimension())};
  std::vector<std::string> reasons;
  std::vector<double> last_point;
  const auto draw = [&](const Round& round, State& start) {
    for (double& coordinate : start.point) coordinate = round.radius * (2 * random.uniform() - 1);
    if (impose) impose(start.point);
  };
  const auto highest = [&](const Round& round) {
    State rival = state;
    for (int tried = 0; tried < rival_starts; ++tried) {
      draw(round, rival);
      if (rival.point == state.point) break;
      if (evaluate_start(density, with_gradient, rival) && rival.log_density > state.log_density)
        std::swap(state, rival);
    }
    return state;
  };
  int attempts = 0;
  for (const Round& round : rounds) {
    for (int attempt = 0; attempt < round.attempts; ++attempt) {
      draw(round, state);
      if (attempts > 0 && state.point == last_point) {
        throw InputError(fmt::format("{}\n{}", reasons.front(),
                                     state.point.empty()
                                         ? "The model has no parameters, and always rejects."
                                         : "The chain cannot start at the values given by --init."));
      }
      if (evaluate_start(density, with_gradient, state)) return highest(round);
      if (attempts++ < explained_attempts) reasons.push_back(reason_for_failure(density, state));
      last_point = state.point;
    }
  }
  throw InputError(fmt::format(
      "{}\nNo chain can start: the model rejects all {} random points that were tried, most often for the "
      "reason "
      "above. Declare the bounds that the parameters must keep to, or give a possible point with --init.",
      commonest(reasons), attempts));
}

}  // namespace jrjc

#include <fmt/format.h>
#include <algorithm>

#include "jrjc/summary.h"
#include "runtime/draws/record.h"
#include "runtime/summary/figures.h"
#include "support/host_boundary.h"

namespace jrjc {
namespace {

std::string frequency_text(const Frequency& frequency) {
  if (frequency.probability == 1) return frequency.visits > 0 ? "in every draw" : "at 1";
  const int decimals = frequency.mcse < 0.001 || frequency.probability > 0.999 ? 4 : 3;
  return fmt::format("at {} (MCSE {})", with_decimals(frequency.probability, decimals),
                     with_decimals(frequency.mcse, decimals));
}

std::string best_model(const RunSummary& summary) {
  const ModelSummary& best = summary.models[0];
  const ModelSummary& second = summary.models[1];
  const std::string text =
      fmt::format(" The most probable model is {}, {}", best.name, frequency_text(best.posterior));
  // The two errors have opposite signs at worst, so their sum bounds the error of the difference.
  const bool close = best.posterior.probability - second.posterior.probability <
                     2 * (best.posterior.mcse + second.posterior.mcse);
  return close ? fmt::format("{}, but {} is within Monte Carlo error of it.", text, second.name) : text + ".";
}

/// Among thousands of subsets even the best has little of the posterior, so it is the candidates that matter.
std::string probable_candidates(const RunSummary& summary) {
  std::vector<std::string> names;
  for (const InclusionSummary& entry : summary.inclusion) {
    if (entry.inclusion.probability > 0.5) names.push_back(entry.candidate);
  }
  if (names.empty()) return " No candidate has an inclusion probability over 0.5.";
  return fmt::format(" Included with a probability over 0.5: {}.", enumeration(names, 12));
}

}  // namespace

std::string verdict(const RunSummary& summary) {
  const ArithmeticScope scope;
  const auto problems = std::ranges::count_if(summary.warnings, &Warning::serious);
  const std::string prior_only =
      summary.likelihood ? "" : "These draws are from the prior: the likelihood was switched off. ";
  if (problems > 0) {
    return prior_only + fmt::format("Do not rely on these results until the {} dealt with.",
                                    problems == 1 ? "warning is" : fmt::format("{} warnings are", problems));
  }
  std::string clear =
      prior_only + "No sign of trouble in the " + (summary.draws > 0 ? "chains" : "estimates");
  clear += std::ranges::count(summary.warnings, undecided_prior, &Warning::topic) > 0
               ? ", but the probabilities are right only if the priors in the notes integrate to one."
               : ".";
  if (std::ranges::count(summary.warnings, approximate_density, &Warning::topic) > 0)
    clear += " The results are approximate, since they rest on a Laplace approximation.";
  if (summary.kind == SpaceKind::Subset) return clear + probable_candidates(summary);
  return summary.models.size() < 2 ? clear : clear + best_model(summary);
}

}  // namespace jrjc

// Bayes factors between two models.

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "jrjc/error.h"
#include "runtime/summary/figures.h"
#include "runtime/summary/summarize.h"
#include "support/host_boundary.h"
#include "support/names.h"

namespace jrjc {
namespace {

void refer_to(const std::string& name, std::vector<ModelSummary>& models) {
  const auto found = std::ranges::find(models, name, &ModelSummary::name);
  if (found == models.end()) return;
  for (ModelSummary& model : models) model.log_bayes_factor = log_factor_between(model, *found);
}

}  // namespace

Estimate log_ratio(const Frequency& first, const Frequency& second) {
  if (first.visits == 0 || second.visits == 0) return {};
  // The last term is the negative covariance of the two, as in a multinomial sample.
  const double variance = std::pow(first.mcse / first.probability, 2) +
                          std::pow(second.mcse / second.probability, 2) +
                          2 / std::fmin(first.ess, second.ess);
  return {std::log(first.probability / second.probability), std::sqrt(variance)};
}

Estimate log_factor_by_visits(const ModelSummary& first, const ModelSummary& second) {
  const Estimate odds = log_ratio(first.posterior, second.posterior);
  return {odds.value - std::log(first.prior) + std::log(second.prior), &first == &second ? 0 : odds.mcse};
}

Estimate log_factor_between(const ModelSummary& first, const ModelSummary& second) {
  const double difference = first.log_evidence.value - second.log_evidence.value;
  if (std::isnan(difference)) return log_factor_by_visits(first, second);
  return {difference, &first == &second ? 0 : std::hypot(first.log_evidence.mcse, second.log_evidence.mcse)};
}

void set_reference(RunSummary& summary, const std::string& name) {
  const ArithmeticScope scope;
  if (std::ranges::count(summary.models, name, &ModelSummary::name) == 0) {
    std::vector<std::string> names;
    for (const ModelSummary& model : summary.models) names.push_back(model.name);
    throw InputError(fmt::format("--reference {}: there is no such model among {}", printable(name),
                                 printable(enumeration(names, 12))));
  }
  summary.reference_model = name;
  summary.reference_was_chosen = true;
  refer_to(summary.reference_model, summary.models);
  for (Variation& variation : summary.variations) refer_to(summary.reference_model, variation.models);
}

void use_reference(const std::string& name, RunSummary& summary) {
  if (name.empty()) return;
  if (std::ranges::count(summary.models, name, &ModelSummary::name) > 0) return set_reference(summary, name);
  summary.warnings.push_back({fmt::format(
      "The reference {} is not among the most visited models, so no Bayes factor against it is known.",
      name)});
}

}  // namespace jrjc

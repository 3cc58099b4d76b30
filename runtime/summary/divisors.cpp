// An error e(m) in the log weight of each model m moves the probability of an event by minus the posterior
// covariance of e with the event's indicator.

#include <algorithm>
#include <cmath>

#include "runtime/summary/summarize.h"

namespace jrjc {
namespace {

double square(double value) { return value * value; }

/// An MCSE that is not defined stays so.
void widen(double& mcse, double error) {
  if (error > 0) mcse = std::hypot(mcse, error);
}

/// Of a model's probability, given its own error and the sum over all models of (probability * error)^2.
double probability_error(double probability, double own_error, double total) {
  const double others = std::max(0.0, total - square(probability * own_error));
  return probability * std::sqrt(square((1 - probability) * own_error) + others);
}

double error_of(const ModelSummary& model) { return log_product(model.divisors).mcse; }

/// The models' errors are independent.
void widen_models(const SpaceRecord& space, RunSummary& summary) {
  const auto reference = std::ranges::find(summary.models, summary.reference_model, &ModelSummary::name);
  double total = 0;
  for (const ModelSummary& model : summary.models)
    total += square(model.posterior.probability * error_of(model));
  for (ModelSummary& model : summary.models) {
    const double error = error_of(model);
    widen(model.log_evidence.mcse, error);
    if (reference != summary.models.end() && &model != &*reference)
      widen(model.log_bayes_factor.mcse, std::hypot(error, error_of(*reference)));
    widen(model.posterior.mcse, probability_error(model.posterior.probability, error, total));
    widen(model.evidence_probability.mcse, probability_error(model.evidence_probability.value, error, total));
  }
  for (std::size_t candidate = 0; total > 0 && candidate < summary.inclusion.size(); ++candidate) {
    Frequency& inclusion = summary.inclusion[candidate].inclusion;
    double variance = 0;
    for (const ModelSummary& model : summary.models) {
      if (model.divisors.empty() || space.kind != SpaceKind::Listed) continue;
      const auto has =
          static_cast<double>(std::ranges::count(space.models[model.key[0]].candidates, candidate));
      variance += square(model.posterior.probability * (has - inclusion.probability) * error_of(model));
    }
    widen(inclusion.mcse, std::sqrt(variance));
  }
}

/// The covariances are not known, so this is their bound: the product of the two standard deviations. It
/// holds also where the candidates share one measurement.
void widen_subsets(const SpaceRecord& space, RunSummary& summary) {
  const auto sd = [](const Frequency& event) {
    return std::sqrt(event.probability * (1 - event.probability));
  };
  double of_sizes = 0;
  for (const SizeSummary& size : summary.sizes) {
    if (const auto i = static_cast<std::size_t>(size.size); i < space.size_divisor_errors.size())
      of_sizes += square(sd(size.posterior) * space.size_divisor_errors[i]);
  }
  double of_candidates = 0;
  for (std::size_t i = 0; i < std::min(summary.inclusion.size(), space.candidate_divisor_errors.size()); ++i)
    of_candidates += sd(summary.inclusion[i].inclusion) * space.candidate_divisor_errors[i];
  const double spread = std::sqrt(of_sizes + square(of_candidates));
  const auto widen_event = [&](Frequency& event) { widen(event.mcse, sd(event) * spread); };
  for (ModelSummary& model : summary.models) widen_event(model.posterior);
  for (SizeSummary& size : summary.sizes) widen_event(size.posterior);
  for (InclusionSummary& entry : summary.inclusion) widen_event(entry.inclusion);
}

}  // namespace

void add_divisors(const SpaceRecord& space, RunSummary& summary) {
  summary.as_written = space.as_written;
  summary.divisors = space.divisors;
  if (space.as_written && space.kind != SpaceKind::Single) {
    summary.warnings.push_back(
        {"The densities were taken as written: nothing was divided out or refused, so the results are right "
         "only "
         "if every constant is."});
  }
  space.kind == SpaceKind::Subset ? widen_subsets(space, summary) : widen_models(space, summary);
}

}  // namespace jrjc

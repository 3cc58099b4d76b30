#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "runtime/evidence/combine.h"
#include "runtime/summary/summarize.h"
#include "runtime/summary/thresholds.h"

namespace jrjc {
namespace {

double square(double value) { return value * value; }

/// A list has an evidence for every model. A family has one for some, which share what the visits give them.
bool is_compared(const ModelSummary& model, const RunSummary& summary) {
  return summary.kind == SpaceKind::Listed || !std::isnan(model.log_evidence.value);
}

double compared_share(const RunSummary& summary) {
  if (summary.kind == SpaceKind::Listed) return 1;
  std::int64_t visits = 0;
  for (const ModelSummary& model : summary.models) {
    if (is_compared(model, summary)) visits += model.posterior.visits;
  }
  return static_cast<double>(visits) / static_cast<double>(summary.draws);
}

void compare_models(RunSummary& summary, const ModelSummary& reference) {
  summary.reference_model = reference.name;
  std::vector<ModelSummary*> compared;
  for (ModelSummary& model : summary.models) {
    if (is_compared(model, summary)) compared.push_back(&model);
  }

  // One unknown evidence or prior makes the total, and so every probability, NaN.
  double total = 0;
  for (ModelSummary* model : compared) {
    model->log_bayes_factor = {
        model->log_evidence.value - reference.log_evidence.value,
        model == &reference ? 0 : std::hypot(model->log_evidence.mcse, reference.log_evidence.mcse)};
    total += model->prior * std::exp(model->log_bayes_factor.value);
  }
  double variance = 0;
  for (ModelSummary* model : compared) {
    model->evidence_probability.value = model->prior * std::exp(model->log_bayes_factor.value) / total;
    variance += square(model->evidence_probability.value * model->log_evidence.mcse);
  }
  const double share = compared_share(summary);
  for (ModelSummary* model : compared) {
    model->log_evidence_probability = std::log(share * model->prior / total) + model->log_bayes_factor.value;
    const double probability = model->evidence_probability.value;
    const double others = std::max(0.0, variance - square(probability * model->log_evidence.mcse));
    model->evidence_probability = {
        share * probability,
        share * probability * std::sqrt(square((1 - probability) * model->log_evidence.mcse) + others)};
  }
}

/// Whether the model could have a probability worth mentioning, given the error of its evidence.
bool may_matter(const ModelSummary& model) {
  return model.posterior.probability >= thresholds.negligible ||
         !(model.evidence_probability.value * std::exp(2 * disagreement * model.log_evidence.mcse) <
           thresholds.negligible);
}

bool contradicts_visits(const ModelSummary& model, std::int64_t draws) {
  const Estimate& implied = model.evidence_probability;
  // Independent draws bound the error from below, also where an indicator that never changed has none.
  const double least = std::sqrt(implied.value * (1 - implied.value) / static_cast<double>(draws));
  const double error = std::hypot(std::fmax(model.posterior.mcse, least), implied.mcse);
  return std::abs(model.posterior.probability - implied.value) >
         std::max(disagreement * error, thresholds.tolerated_difference);
}

bool check_against_visits(RunSummary& summary) {
  const ModelSummary* worst = nullptr;
  const auto gap = [](const ModelSummary& model) {
    return std::abs(model.posterior.probability - model.evidence_probability.value);
  };
  for (const ModelSummary& model : summary.models) {
    if (!is_compared(model, summary)) continue;
    if (std::isnan(model.evidence_probability.value)) return false;
    if (contradicts_visits(model, summary.draws) && (worst == nullptr || gap(model) > gap(*worst)))
      worst = &model;
  }
  if (worst == nullptr) return true;
  summary.warnings.push_back(
      {fmt::format("The two estimates of the model probabilities disagree: the chains spent {:.3g} of their "
                   "draws in {}, but the evidences give it {:.3g}. At least one is wrong. The jumps may be "
                   "stuck, or a model may have modes that warm-up missed; run longer, with more --warmup.",
                   worst->posterior.probability, worst->name, worst->evidence_probability.value),
       true});
  return false;
}

}  // namespace

void compare_by_evidence(RunSummary& summary) {
  const ModelSummary* reference = nullptr;
  for (const ModelSummary& model : summary.models) {
    if (!std::isfinite(model.log_evidence.value)) continue;
    if (reference == nullptr || model.log_evidence.value > reference->log_evidence.value) reference = &model;
  }
  if (reference != nullptr) compare_models(summary, *reference);
}

bool summarize_evidence(const RunRecord& record, RunSummary& summary) {
  std::unordered_map<std::string_view, std::vector<Estimate>> estimates;
  for (const ChainRecord& chain : record.chains) {
    for (const EvidenceRecord& entry : chain.evidence) estimates[entry.model].push_back(entry.log_evidence);
  }
  std::vector<std::pair<const ModelSummary*, bool>> estimated;
  for (ModelSummary& model : summary.models) {
    const auto found = estimates.find(model.name);
    if (found == estimates.end()) continue;
    const CombinedEstimate combined = combine(found->second);
    model.log_evidence = combined.estimate;
    estimated.emplace_back(&model, combined.runs_disagree);
  }
  compare_by_evidence(summary);
  summary.evidence_up_to_constant = record.space.evidence_up_to_constant;

  bool trusted = estimated.size() > 1 && compared_share(summary) > thresholds.least_confirmed_share;
  for (const auto& [model, chains_disagree] : estimated) {
    if (!chains_disagree && model->log_evidence.mcse <= largest_trusted_error) continue;
    const std::string_view fault = !std::isfinite(model->log_evidence.value) ? "could not be estimated"
                                   : chains_disagree                         ? "differs between the chains"
                                                                             : "is only a rough estimate";
    summary.warnings.push_back(
        {fmt::format("The evidence of {} {}. Its posterior may have several modes or be far from Gaussian; "
                     "try more --warmup.",
                     model->name, fault),
         may_matter(*model)});
    trusted = trusted && !may_matter(*model);
  }
  return !summary.reference_model.empty() && check_against_visits(summary) && trusted;
}

}  // namespace jrjc

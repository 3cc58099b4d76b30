// The tables that set models side by side.

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <functional>

#include "runtime/summary/figures.h"
#include "runtime/summary/summarize.h"
#include "runtime/summary/tables.h"

namespace jrjc {
namespace {

using Row = SummaryTable::Row;
using Models = std::vector<const ModelSummary*>;

/// The most probable first. Of a family, only those that were visited.
Models leading_models(const RunSummary& summary, std::size_t most, SummaryTable& table) {
  Models models;
  for (const ModelSummary& model : summary.models) {
    if (summary.kind == SpaceKind::Listed || model.posterior.visits > 0) models.push_back(&model);
  }
  table.hidden = models.size() - std::min(models.size(), most);
  models.resize(models.size() - table.hidden);
  return models;
}

bool has_evidence(const ModelSummary* model) { return std::isfinite(model->log_evidence.value); }

SummaryTable varied_table(std::string title, std::string subject, const RunSummary& summary) {
  SummaryTable table{std::move(title), {std::move(subject)}};
  for (const Variation& variation : summary.variations)
    table.heading.push_back(summary.varied + '=' + variation.value);
  return table;
}

void finish_varied(std::size_t most, double largest_error, SummaryTable& table) {
  table.hidden = table.rows.size() - std::min(table.rows.size(), most);
  table.rows.resize(table.rows.size() - table.hidden);
  if (largest_error > 0)
    table.remark = fmt::format("No Monte Carlo error is over {}.", error_text(largest_error));
}

}  // namespace

SummaryTable comparison_table(const RunSummary& summary, std::size_t most) {
  if (summary.models.size() < 2) return {};
  SummaryTable table{
      fmt::format("Model probabilities, and Bayes factors against {}", summary.reference_model),
      {"model", "probability", "MCSE", "prior", "Bayes factor", "error"}};
  Models models = leading_models(summary, most, table);
  table.unlisted = std::max(summary.models_visited, summary.models.size()) - summary.models.size();
  if (summary.kind == SpaceKind::Count) std::ranges::sort(models, {}, &ModelSummary::id);
  for (const ModelSummary* model : models) {
    const Frequency& posterior = model->posterior;
    const bool is_reference = model->name == summary.reference_model;
    table.rows.push_back({model->name,
                          summary.draws > 0 ? share_text(posterior, model->prior, summary)
                                            : probability_from_log(model->log_evidence_probability),
                          posterior.mcse > 0 ? probability_text(posterior.mcse) : "-",
                          probability_text(model->prior),
                          is_reference ? "1" : from_log(model->log_bayes_factor.value),
                          error_text(model->log_bayes_factor.mcse)});
    table.bars.push_back({posterior.probability, posterior.mcse, model->prior});
  }
  return table;
}

SummaryTable pair_table(const RunSummary& summary, std::size_t most) {
  SummaryTable table{"The Bayes factor of each leading model against each other", {"row against column"}};
  const Models models = leading_models(summary, most, table);
  table.hidden = 0;
  if (models.size() < 2 || std::isnan(log_factor_between(*models[0], *models[1]).value)) return {};
  for (const ModelSummary* model : models) {
    table.heading.push_back(model->name);
    Row& row = table.rows.emplace_back(Row{model->name});
    for (const ModelSummary* other : models)
      row.push_back(other == model ? "1" : from_log(log_factor_between(*model, *other).value));
  }
  return table;
}

SummaryTable check_table(const RunSummary& summary, std::size_t most) {
  SummaryTable table;
  Models models = leading_models(summary, summary.models.size(), table);
  const bool is_complete =
      std::ranges::all_of(summary.models, [](const ModelSummary& model) { return has_evidence(&model); });
  std::erase_if(models, std::not_fn(has_evidence));
  if (summary.draws == 0 || models.size() < 2 || models[0]->posterior.visits == 0) return {};
  table.hidden = models.size() - std::min(models.size(), most);
  models.resize(models.size() - table.hidden);
  table.title = is_complete ? "Model probabilities by two methods"
                            : fmt::format("Bayes factors against {} by two methods", models[0]->name);
  table.heading = {"model",        "from the visits", is_complete ? "MCSE" : "error", "from the evidences",
                   "log evidence", "its MCSE"};
  for (const ModelSummary* model : models) {
    const Estimate visits = log_factor_by_visits(*model, *models[0]);
    Row& row = table.rows.emplace_back(
        is_complete ? Row{model->name, share_text(model->posterior, model->prior, summary),
                          probability_text(model->posterior.mcse),
                          probability_from_log(model->log_evidence_probability)}
                    : Row{model->name, from_log(visits.value), error_text(visits.mcse),
                          from_log(log_factor_between(*model, *models[0]).value)});
    row.insert(row.end(),
               {with_decimals(model->log_evidence.value, 3), with_decimals(model->log_evidence.mcse, 3)});
  }
  if (summary.evidence_up_to_constant)
    table.remark = "The log evidences are known up to one shared constant.";
  return table;
}

SummaryTable loo_table(const RunSummary& summary, std::size_t most) {
  SummaryTable table{"Leave-one-out cross-validation",
                     {"model", "elpd", "SE", "p_eff", "worst k", "refitted"}};
  const bool compares = summary.loo.size() > 1;
  if (compares) table.heading.insert(table.heading.begin() + 3, {"difference", "its SE", "stacking weight"});
  table.hidden = summary.loo.size() - std::min(summary.loo.size(), most);
  for (const LooSummary& loo : std::span(summary.loo).first(summary.loo.size() - table.hidden)) {
    Row& row = table.rows.emplace_back(
        Row{loo.model, with_decimals(loo.elpd, 1), with_decimals(loo.se, 1), with_decimals(loo.p_eff, 1),
            with_decimals(loo.worst_k, 2),
            std::to_string(std::ranges::count_if(loo.influential, &InfluentialObservation::refitted))});
    if (compares) {
      row.insert(row.begin() + 3, {with_decimals(loo.difference, 1), with_decimals(loo.difference_se, 1),
                                   with_decimals(loo.stacking_weight, 3)});
    }
  }
  return table;
}

SummaryTable varied_model_table(const RunSummary& summary, std::size_t most) {
  if (summary.variations.empty()) return {};
  const bool is_alone = summary.models.size() == 1;
  SummaryTable table = varied_table(is_alone ? fmt::format("Log evidence as {} varies", summary.varied)
                                             : fmt::format("Bayes factors against {} as {} varies",
                                                           summary.reference_model, summary.varied),
                                    "model", summary);
  double largest_error = 0;
  for (const ModelSummary& model : summary.models) {
    if (!is_alone && model.name == summary.reference_model) continue;
    Row& row = table.rows.emplace_back(Row{model.name});
    for (const Variation& variation : summary.variations) {
      const auto found = std::ranges::find(variation.models, model.name, &ModelSummary::name);
      const Estimate shown = found == variation.models.end() ? Estimate()
                             : is_alone                      ? found->log_evidence
                                                             : found->log_bayes_factor;
      row.push_back(is_alone ? with_decimals(shown.value, 3) : from_log(shown.value));
      largest_error = std::fmax(largest_error, shown.mcse);
    }
  }
  finish_varied(most, largest_error, table);
  return table;
}

SummaryTable varied_inclusion_table(const RunSummary& summary, std::size_t most) {
  // Between two models, it would only repeat their Bayes factor.
  if (summary.variations.empty() || summary.models.size() < 3) return {};
  SummaryTable table = varied_table(fmt::format("Inclusion Bayes factors as {} varies", summary.varied),
                                    summary.is_grid ? "option" : "candidate", summary);
  double largest_error = 0;
  for (const InclusionSummary& entry : summary.inclusion) {
    if (entry.prior == 0 || entry.prior == 1) continue;
    Row& row = table.rows.emplace_back(Row{entry.candidate});
    for (const Variation& variation : summary.variations) {
      const auto found =
          std::ranges::find(variation.inclusion, entry.candidate, &InclusionSummary::candidate);
      const BayesFactor factor = found == variation.inclusion.end() ? BayesFactor() : found->factor;
      row.push_back(factor_text(factor));
      largest_error = std::fmax(largest_error, factor.log_value.mcse);
    }
  }
  finish_varied(most, largest_error, table);
  return table;
}

}  // namespace jrjc

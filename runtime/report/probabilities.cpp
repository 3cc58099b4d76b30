// What the run says about models, candidates and moves.

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_rows = 30;
constexpr std::size_t most_subsets = 10;
constexpr std::size_t most_in_matrix = 10, most_named_in_matrix = 6, most_paired = 5;

/// Every candidate at its position. Where several share a pixel, the most probable is drawn.
std::string candidate_chart(std::span<const InclusionSummary> candidates) {
  constexpr std::size_t longest_label = 16;
  Chart chart(page_chart, {0.5, static_cast<double>(candidates.size()) + 0.5, true}, {0, 1.1},
              "Inclusion probability by the candidate's position");
  std::map<int, std::pair<Spot, const InclusionSummary*>> highest;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Spot top = chart.spot(static_cast<double>(i + 1), candidates[i].inclusion.probability);
    auto& entry = highest.try_emplace(top.x / 2, top, &candidates[i]).first->second;
    if (top.y < entry.first.y) entry = {top, &candidates[i]};
  }
  Outline stems;
  Outline heads;
  int labelled_to = -page_chart.width;
  for (const auto& [column, entry] : highest) {
    const auto& [top, candidate] = entry;
    if (candidate->inclusion.visits == 0) continue;
    stems.move({top.x, chart.spot(0, 0).y});
    stems.line(top);
    if (candidate->inclusion.probability >= 0.05) heads.dot(top);
    const int half_width =
        4 * page_chart.width / page_chart.least_width * static_cast<int>(candidate->candidate.size());
    if (candidate->inclusion.probability > 0.5 && candidate->candidate.size() <= longest_label &&
        top.x - half_width > labelled_to) {
      chart.write({top.x, top.y - 14}, candidate->candidate, "name");
      labelled_to = top.x + half_width;
    }
  }
  chart.draw(stems, "line main");
  chart.draw(heads, "points main");
  return caption(fmt::format("All {} candidates, in their declared order.",
                             with_commas(std::ssize(candidates)))) +
         chart.svg();
}

/// For the leading model, which is the one that the headline names.
std::string describe_model_priors(const RunSummary& summary) {
  const ModelSummary& first = summary.models[0];
  const auto factor_of = [&](const ModelSummary& other) { return log_factor_between(first, other).value; };
  const auto rivals = std::span(summary.models).subspan(1);
  const ModelSummary& favoured = *std::ranges::min_element(rivals, {}, [&](const ModelSummary& model) {
    const bool matters = std::isfinite(model.log_evidence.value) || model.posterior.probability >= 0.01;
    return matters ? std::fmin(factor_of(model), HUGE_VAL) : HUGE_VAL;
  });
  const Estimate against = log_factor_between(first, favoured);
  if (against.value < -2 * against.mcse && first.prior > favoured.prior) {
    return fmt::format(
        "It leads because of its prior probability, {} against {}: the data alone favour {} over it, by a "
        "Bayes factor of {}.",
        probability_text(first.prior), probability_text(favoured.prior), favoured.name,
        from_log(-against.value));
  }
  const ModelSummary& second = rivals.front();
  if (std::isnan(factor_of(second)))
    return first.prior >= 0 ? fmt::format("Its prior probability was {}.", probability_text(first.prior))
                            : "";
  const std::string priors = std::abs(std::log(first.prior / second.prior)) < 1e-9
                                 ? "their prior probabilities were equal"
                                 : fmt::format("their prior probabilities were {} and {}",
                                               probability_text(first.prior), probability_text(second.prior));
  return fmt::format("Its Bayes factor against the next, {}, is {}, and {}.", second.name,
                     from_log(factor_of(second)), priors);
}

std::string describe_variations(const RunSummary& summary) {
  std::vector<std::string> others;
  for (const Variation& variation : summary.variations) {
    if (const std::string& leader = variation.models.front().name; leader != summary.models.front().name)
      others.push_back(fmt::format("{} at {}={}", leader, summary.varied, variation.value));
  }
  if (others.empty()) return fmt::format("It is so at every value of {} that was tried.", summary.varied);
  return fmt::format("That depends on {}: it is {}.", summary.varied, enumeration(others, 3));
}

std::string describe_candidate_priors(const RunSummary& summary) {
  std::vector<double> priors;
  std::vector<std::string> by_prior;
  for (const InclusionSummary& entry : summary.inclusion) {
    if (entry.prior > 0 && entry.prior < 1) priors.push_back(entry.prior);
    if (entry.inclusion.probability > 0.5 && (entry.prior == 1 || entry.factor.log_value.value < 0))
      by_prior.push_back(entry.candidate);
  }
  if (priors.empty()) return "";
  const std::string least = with_digits(std::ranges::min(priors), 2);
  const std::string most = with_digits(std::ranges::max(priors), 2);
  return fmt::format("Before the data, each free candidate's probability was {}.{}",
                     least == most ? least : least + " to " + most,
                     by_prior.empty() ? ""
                                      : fmt::format(" It is the prior, not the data, that includes {}.",
                                                    enumeration(by_prior)));
}

}  // namespace

std::string describe_priors(const RunSummary& summary) {
  if (!summary.variations.empty()) return describe_variations(summary);
  if (summary.kind == SpaceKind::Subset) return describe_candidate_priors(summary);
  return summary.models.size() < 2 ? "" : describe_model_priors(summary);
}

Section model_section(const Subject& subject) {
  const RunSummary& summary = subject.summary;
  if (summary.models.size() == 1) return {"Evidence", to_html(evidence_table(summary, 1))};
  const SummaryTable table =
      comparison_table(summary, summary.kind == SpaceKind::Subset ? most_subsets : most_rows);
  const auto has_evidence = [](const ModelSummary& model) { return std::isfinite(model.log_evidence.value); };
  const auto with_evidence = std::ranges::count_if(summary.models, has_evidence);
  const bool by_visits =
      with_evidence < 2 ||
      !has_evidence(*std::ranges::find(summary.models, summary.reference_model, &ModelSummary::name));
  const char* method = by_visits ? "the visits"
                       : with_evidence == std::ssize(summary.models)
                           ? "the evidences"
                           : "the evidences where both models have one, and otherwise from the visits";
  std::string body =
      caption(fmt::format("The probabilities are {}. The Bayes factors are against {}, and come from {}. "
                          "They depend on the priors of the "
                          "parameters, and not on those of the models. {}",
                          summary.draws > 0 ? "shares of the draws" : "those that the evidences imply",
                          summary.reference_model, method, describe_bars(table))) +
      to_html(table);
  if (summary.models.size() > 2)
    body += titled(pair_table(summary, most_paired), "Above 1, the data favour the row's model.");
  if (summary.draws == 0) {
    SummaryTable evidences = evidence_table(summary, most_rows);
    evidences.title = "Evidence by bridge sampling";
    evidences.heading.resize(3);
    for (SummaryTable::Row& row : evidences.rows) row.resize(3);
    body += titled(evidences);
  }
  return {"Model probabilities", body};
}

Section inclusion_section(const Subject& subject) {
  const SummaryTable table = inclusion_table(subject.summary, most_rows);
  // Between two models, it would only repeat their probabilities.
  if (table.rows.empty() || (subject.summary.kind == SpaceKind::Listed && subject.summary.models.size() < 3))
    return {};
  const bool has_bound = std::ranges::any_of(subject.summary.inclusion, [](const InclusionSummary& entry) {
    return entry.factor.bound != BayesFactor::Bound::None;
  });
  return {table.title,
          (table.hidden > 0 ? candidate_chart(subject.summary.inclusion) : "") +
              caption(fmt::format(
                  "The Bayes factor is the posterior odds of inclusion over the prior odds.{} {}",
                  has_bound ? " Where all draws agree, only a bound is known." : "", describe_bars(table))) +
              to_html(table)};
}

Section loo_section(const Subject& subject) {
  const SummaryTable table = loo_table(subject.summary, most_rows);
  if (table.rows.empty()) return {};
  return {"Cross-validation",
          caption(fmt::format(
              "Each of {} is predicted from the others. A higher elpd is a better prediction, and a "
              "difference within two of its "
              "standard errors (SE) is none to speak of. An observation with a high Pareto k is refitted.",
              count_of(subject.summary.loo.front().observations, "observation"))) +
              to_html(table)};
}

Section check_section(const Subject& subject) {
  const SummaryTable table = check_table(subject.summary, most_rows);
  return {"Visits against evidences", titled(table,
                                             "The evidences are from bridge sampling within each model. They "
                                             "do not depend on the jumps, so the two should agree.")};
}

Section transition_section(const Subject& subject) {
  const RunSummary& summary = subject.summary;
  std::vector<const ModelSummary*> models;
  for (const ModelSummary& model : summary.models) {
    if (model.posterior.visits > 0 &&
        models.size() < (summary.kind == SpaceKind::Count ? most_in_matrix : most_named_in_matrix))
      models.push_back(&model);
  }
  if (summary.kind == SpaceKind::Count) std::ranges::sort(models, {}, &ModelSummary::id);
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> counts;
  for (const TransitionCount& entry : summary.transitions) counts[{entry.from, entry.to}] = entry.count;

  if (models.size() < 2) return {};
  SummaryTable table{.heading = {"from row to column"}};
  std::vector<std::vector<double>> shares;
  for (const ModelSummary* from : models) {
    table.heading.push_back(from->name);
    table.rows.push_back({from->name});
    shares.emplace_back();
    for (const ModelSummary* to : models) {
      const double share = shares.back().emplace_back(static_cast<double>(counts[{from->id, to->id}]) /
                                                      static_cast<double>(from->posterior.visits));
      table.rows.back().push_back(share == 0 ? "0" : share < 0.005 ? "<0.01" : with_decimals(share, 2));
    }
  }
  return {"Transitions",
          caption(fmt::format("Each row shows where the chains were one draw after being in its model{}.",
                              models.size() < summary.models_visited ? ", among the most visited" : "")) +
              to_html(table, shares),
          false};
}

Section move_section(const Subject& subject) {
  const SummaryTable table = move_table(subject.summary, most_rows);
  if (table.rows.empty()) return {};
  return {table.title,
          caption("Since warm-up. An invalid proposal lay outside the destination's support. A move "
                  "into an improbable model is rightly seldom accepted. " +
                  describe_bars(table)) +
              to_html(table),
          !subject.summary.reliable()};
}

}  // namespace jrjc::report

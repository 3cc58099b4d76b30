// What the run says about models, candidates and moves.

#include <fmt/format.h>
#include <algorithm>
#include <map>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_rows = 30;
constexpr std::size_t most_subsets = 10;
constexpr std::size_t most_in_matrix = 10;

std::string probability_table(const SummaryTable& table) {
  if (table.rows.empty()) return "";
  return caption(fmt::format(
             "Each bar is a share of the draws, with whiskers of two Monte Carlo standard errors.{}",
             table.bars.front().prior >= 0 ? " The orange mark is the prior." : "")) +
         to_html(table);
}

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
  int labelled_to = 0;
  for (const auto& [column, entry] : highest) {
    const auto& [top, candidate] = entry;
    if (candidate->inclusion.visits == 0) continue;
    stems.move({top.x, chart.spot(0, 0).y});
    stems.line(top);
    if (candidate->inclusion.probability >= 0.05) heads.dot(top);
    const int half_width = 8 * static_cast<int>(candidate->candidate.size());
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

}  // namespace

Section model_section(const Subject& subject) {
  const bool subsets = subject.summary.kind == SpaceKind::Subset;
  std::string body = probability_table(model_table(subject.summary, subsets ? most_subsets : most_rows));
  if (const SummaryTable evidence = evidence_table(subject.summary, most_rows); !evidence.rows.empty()) {
    body += fmt::format("<h3>{}</h3>{}{}", escape(evidence.title),
                        caption("These do not depend on the jumps, so they check the probabilities above."),
                        to_html(evidence));
  }
  std::string divisors;
  for (const std::string& sentence : describe_divisors(subject.summary))
    divisors += "<li>" + escape(sentence) + "</li>";
  if (!divisors.empty()) body += "<h3>Divided out of the densities</h3><ul>" + divisors + "</ul>";
  return {"Model probabilities", body};
}

Section inclusion_section(const Subject& subject) {
  const SummaryTable table = inclusion_table(subject.summary, most_rows);
  return {table.title,
          (table.hidden > 0 ? candidate_chart(subject.summary.inclusion) : "") + probability_table(table)};
}

Section transition_section(const Subject& subject) {
  const RunSummary& summary = subject.summary;
  std::vector<const ModelSummary*> models;
  for (const ModelSummary& model : summary.models) {
    if (model.posterior.visits > 0 && models.size() < most_in_matrix) models.push_back(&model);
  }
  if (summary.kind == SpaceKind::Count) std::ranges::sort(models, {}, &ModelSummary::id);
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> counts;
  for (const TransitionCount& entry : summary.transitions) counts[{entry.from, entry.to}] = entry.count;

  // Long names would not fit above the columns, so those are numbered.
  const bool numbered = std::ranges::any_of(models, [](const auto* model) { return model->name.size() > 6; });
  std::string head = "<th>from \\ to</th>";
  std::string rows;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const ModelSummary& from = *models[i];
    head += fmt::format("<th>{}</th>", numbered ? std::to_string(i + 1) : escape(from.name));
    rows +=
        fmt::format("<tr><td>{}{}</td>", numbered ? fmt::format("<b>{}</b>", i + 1) : "", escape(from.name));
    for (const ModelSummary* to : models) {
      const std::int64_t count = counts[{from.id, to->id}];
      const double share = static_cast<double>(count) / static_cast<double>(from.posterior.visits);
      rows += count == 0 ? "<td>&middot;</td>"
                         : fmt::format(
                               R"html(<td style="background:rgba(79,143,196,{:.2f})" title="{}">{}</td>)html",
                               0.05 + 0.8 * share, count_of(count, "time"),
                               share < 0.005 ? "&lt;0.01" : with_decimals(share, 2));
    }
    rows += "</tr>\n";
  }
  return {"Transitions",
          caption(fmt::format("Each row shows where the chains were one draw after being in its model{}. {}",
                              models.size() < summary.models_visited ? ", among the most visited" : "",
                              describe_jumps(summary))) +
              fmt::format("<div class=\"scroll\"><table class=\"matrix\"><tr>{}</tr>\n{}</table></div>", head,
                          rows)};
}

Section move_section(const Subject& subject) {
  const SummaryTable table = move_table(subject.summary, most_rows);
  if (table.rows.empty()) return {};
  return {table.title,
          caption("Since warm-up. An invalid proposal lay outside the destination's support. A move "
                  "into an improbable model is rightly seldom accepted.") +
              to_html(table)};
}

}  // namespace jrjc::report

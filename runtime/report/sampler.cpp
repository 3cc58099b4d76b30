// How the kernel within the models fared in each chain.

#include <algorithm>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"

namespace jrjc::report {

Section sampler_section(const Subject& subject) {
  constexpr std::size_t most_rows = 64;
  const std::vector<ChainRecord>& chains = subject.record.chains;
  SummaryTable table{.heading = {"chain", "draws", "steps", "evaluations per step", "acceptance"}};
  if (std::ranges::any_of(chains, [](const auto& chain) { return chain.health.hamiltonian_steps > 0; })) {
    table.heading.insert(table.heading.end(), {"divergences", "at the depth limit"});
    if (subject.summary.kind == SpaceKind::Single) table.heading.emplace_back("E-BFMI");
  }
  for (const ChainRecord& chain : chains) {
    const SamplerHealth& health = chain.health;
    if (health.steps == 0) continue;
    if (table.rows.size() == most_rows) {
      table.remark = "Later chains are not shown.";
      break;
    }
    const auto steps = static_cast<double>(health.steps);
    table.rows.push_back({std::to_string(chain.number), with_commas(chain.draws), with_commas(health.steps),
                          with_decimals(static_cast<double>(health.evaluations) / steps, 1),
                          with_decimals(health.acceptance_sum / steps, 2), with_commas(health.divergences),
                          with_commas(health.max_depth_hits), with_decimals(health.ebfmi(), 2)});
    table.rows.back().resize(table.heading.size());
  }
  if (table.rows.empty()) return {};
  return {"Chains",
          caption((subject.summary.kind == SpaceKind::Single ? "" : describe_jumps(subject.summary) + " ") +
                  "Below are the kernel's steps within a model, since warm-up.") +
              to_html(table)};
}

}  // namespace jrjc::report

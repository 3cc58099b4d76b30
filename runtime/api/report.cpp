#include "jrjc/report.h"

#include "runtime/draws/read_draws.h"
#include "runtime/report/page.h"

namespace jrjc {

RunSummary write_report(std::span<const std::filesystem::path> draws, const std::filesystem::path& page) {
  const std::filesystem::path destination = report::prepare_destination(page);
  const SavedRun run = read_draws(draws);
  const std::vector<const ChainTally*> tallies = with_draws(run.tallies);
  RunSummary summary = summarize_run(run.record, tallies);
  report::write_page(run.record, summary, tallies, destination);
  return summary;
}

}  // namespace jrjc

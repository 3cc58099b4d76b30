#include "jrjc/report.h"

#include "runtime/draws/read_draws.h"
#include "runtime/report/page.h"
#include "support/host_boundary.h"

namespace jrjc {

RunSummary write_report(std::span<const std::filesystem::path> draws, const std::filesystem::path& page,
                        bool force) {
  const LibraryScope scope;
  const std::filesystem::path destination = resolve_output(page);
  refuse_inputs(destination, draws);
  if (!force) report::check_replaceable(destination);
  const SavedRun run = read_draws(draws);
  const std::vector<const ChainTally*> tallies = with_draws(run.tallies);
  RunSummary summary = summarize_run(run.record, tallies);
  make_folders_above(destination);
  FileClaims claims;
  claims.add(destination);
  report::write_page(run.record, summary, tallies, destination);
  return summary;
}

}  // namespace jrjc

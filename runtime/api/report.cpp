#include "jrjc/report.h"

#include "jrjc/error.h"
#include "runtime/draws/read_draws.h"
#include "runtime/report/page.h"
#include "support/host_boundary.h"

namespace jrjc {

RunSummary write_report(std::span<const std::filesystem::path> draws, const std::filesystem::path& page,
                        bool force) {
  return write_report(draws, SampleOptions{.report = page, .force = force});
}

RunSummary write_report(std::span<const std::filesystem::path> draws, const SampleOptions& options) {
  const LibraryScope scope;
  if (options.report.empty()) throw InputError("no file was named for the report");
  const std::filesystem::path destination = resolve_output(options.report);
  refuse_inputs(destination, draws);
  if (!options.force) report::check_replaceable(destination);
  const SavedRun run = read_draws(draws);
  const std::vector<const ChainTally*> tallies = with_draws(run.tallies);
  RunSummary summary = summarize_run(run.record, tallies);
  if (!options.reference.empty()) set_reference(summary, options.reference);
  make_folders_above(destination);
  FileClaims claims;
  claims.add(destination);
  report::write_page(run.record, summary, tallies, destination, draws.front());
  return summary;
}

}  // namespace jrjc

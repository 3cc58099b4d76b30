// The input is files of draws, separated by form feeds. They are joined, summarised and plotted.

#include <vector>

#include "runtime/draws/read_draws.h"
#include "runtime/report/page.h"
#include "runtime/summary/summarize.h"
#include "tests/fuzz/target.h"

namespace jrjc::fuzz {

void read_input(std::string_view input) {
  constexpr std::size_t most_files = 3;
  std::vector<std::filesystem::path> paths;
  do {
    const std::string_view content = input.substr(0, input.find('\f'));
    paths.push_back(scratch_file(std::to_string(paths.size()) + ".csv", content));
    input.remove_prefix(std::min(input.size(), content.size() + 1));
  } while (!input.empty() && paths.size() < most_files);

  const SavedRun run = read_draws(paths);
  const std::vector<const ChainTally*> tallies = with_draws(run.tallies);
  const RunSummary summary = summarize_run(run.record, tallies);
  require(to_json(summary).find('\n') == std::string::npos, "the summary's JSON is one line");
  require(to_text(summary).find('\x1b') == std::string::npos, "no name can command the terminal");
  report::write_page(run.record, summary, tallies, "/dev/null");
}

}  // namespace jrjc::fuzz

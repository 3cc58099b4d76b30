#include "jrjc/generate.h"

#include <algorithm>

#include "jrjc/error.h"
#include "runtime/api/describe_analysis.h"
#include "runtime/api/host_callbacks.h"
#include "runtime/api/load_space.h"
#include "runtime/chains/destinations.h"
#include "runtime/draws/tidy_csv.h"
#include "runtime/draws/wide_csv.h"
#include "runtime/generate/regenerate.h"
#include "runtime/loo/cross_validation.h"
#include "runtime/report/page.h"
#include "support/write_whole_file.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;

void check_draws_replaceable(const fs::path& path) {
  if (!holds_data(path)) return;
  const std::optional<DrawsFile> old = peek_draws(path);
  if (old && std::ranges::all_of(old->record.chains, &ChainRecord::is_finished)) return;
  throw InputError(shown(path) +
                   (old ? ": this holds the draws of a run that was stopped before its end"
                        : ": this is not a file of draws that jrjc wrote") +
                   ". Choose another --output, or add --force to replace it");
}

void write_draws(const Regenerated& result, const RunSummary& summary, const fs::path& output) {
  write_whole_file(output, [&](File& file) {
    if (result.rows.empty())
      return write_wide(result.run.record, summary, to_json(summary), with_draws(result.run.tallies), file);
    file.append(tidy_preamble(result.run.record, to_json(summary)));
    for (const File& rows : result.rows)
      rows.read(rows.appended(), [&](std::string_view piece) { file.append(piece); });
  });
}

}  // namespace

SampleResult generate(const Target& target, const Data& data, std::span<const fs::path> draws,
                      const SampleOptions& options, const Callbacks& callbacks) {
  const LibraryScope scope;
  if (options.format == DrawFormat::Stan)
    throw InputError("generate writes all chains to one file, so give --format tidy or wide");
  if (!options.resume.empty()) throw InputError("generate has no checkpoints, so leave out --resume");
  const Callbacks host = across_boundary(callbacks);
  Plan plan = begin_plan(options, host);
  const SavedRun saved = read_draws(draws);
  // No density is compared with another. Transformed data are drawn as they were in the run.
  plan.space.as_written = plan.space.compilation.unconstrain = true;
  if (!saved.record.id.empty()) plan.space.compilation.seed = saved.record.seed;
  if (options.loo && !saved.record.space.likelihood)
    throw InputError("--loo needs draws from the posterior, and these are from the prior");
  const Space space = load_space(target.spec(), data.values(), plan.space);

  std::vector<fs::path> inputs = space.inputs;
  inputs.insert(inputs.end(), draws.begin(), draws.end());
  inputs.insert(inputs.end(), data.values().files().begin(), data.values().files().end());
  const fs::path output = claim_output(plan.options.output, inputs, check_draws_replaceable, plan);
  const fs::path page = claim_output(plan.options.report, inputs, report::check_replaceable, plan);
  std::optional<loo::CrossValidation> validation;
  if (options.loo) validation.emplace(space, plan.space);

  Regenerated result = regenerate(space, saved,
                                  {.seed = options.seed.value_or(plan.space.compilation.seed),
                                   .threads = plan.space.threads,
                                   .writes_rows = !output.empty() && options.format != DrawFormat::Wide,
                                   .on_draw = host.on_draw,
                                   .cancel = host.cancel});
  RunRecord& record = result.run.record;
  const std::string data_of_run = record.space.provenance.data_digest;
  describe_analysis(target.spec(), data.values(), space, options, record.space);
  const std::vector<const ChainTally*> tallies = with_draws(result.run.tallies);
  if (validation) {
    if (!data_of_run.empty() && data_of_run != record.space.provenance.data_digest)
      record.loo_warnings.push_back(
          {"The data differ from those of the run. The cross-validation is right only if the likelihood "
           "reads the same ones."});
    RunSummary counts;
    validation->run(rank_models(record.space, tallies, counts), tallies, record);
  }
  RunSummary summary = summarize_run(record, tallies, plan.space.threads);
  if (!output.empty()) write_draws(result, summary, output);
  if (!page.empty()) report::write_page(record, summary, tallies, page);
  return {.summary = std::move(summary), .draw_files = std::vector(output.empty() ? 0 : 1, output)};
}

}  // namespace jrjc

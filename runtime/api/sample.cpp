#include "jrjc/sample.h"

#include "runtime/chains/run.h"
#include "runtime/output/read_draws.h"
#include "runtime/output/summarize.h"

namespace jrjc {

Validation validate(const Target& target, const Data& data, const SampleOptions& options,
                    const Callbacks& callbacks) {
  return load_space(target.spec(), data.values(), begin_plan(options, callbacks).space).validation;
}

SampleResult sample(const Target& target, const Data& data, const SampleOptions& options,
                    const Callbacks& callbacks) {
  Plan plan = begin_plan(options, callbacks);
  const Space space = load_space(target.spec(), data.values(), plan.space);
  complete_plan(space, options, data.values().files(), plan);
  return run_segment(space, plan, options, callbacks);
}

RunSummary summarize_files(std::span<const std::filesystem::path> paths) {
  const SavedRun run = read_draws(paths);
  return summarize_run(run.record, with_draws(run.tallies));
}

}  // namespace jrjc

#include "jrjc/sample.h"

#include "jrjc/error.h"
#include "runtime/api/load_space.h"
#include "runtime/api/prior_recovery.h"
#include "runtime/chains/run.h"
#include "runtime/draws/read_draws.h"
#include "runtime/summary/summarize.h"

namespace jrjc {

Validation validate(const Target& target, const Data& data, const SampleOptions& options,
                    const Callbacks& callbacks) {
  const Plan plan = begin_plan(options, callbacks);
  Validation validation = load_space(target.spec(), data.values(), plan.space, true).validation;
  if (options.likelihood) return validation;
  const SampleResult result = sample(target, data, options, callbacks);
  if (result.interrupted || !result.summary) throw Interrupted();
  validation.recovery = confirm_prior_recovery(*result.summary);
  return validation;
}

SampleResult sample(const Target& target, const Data& data, const SampleOptions& options,
                    const Callbacks& callbacks) {
  Plan plan = begin_plan(options, callbacks);
  const Space space = load_space(target.spec(), data.values(), plan.space, options.likelihood);
  complete_plan(space, options, data.values().files(), plan);
  return run_segment(space, plan, options, callbacks);
}

RunSummary summarize_files(std::span<const std::filesystem::path> paths) {
  const SavedRun run = read_draws(paths);
  return summarize_run(run.record, with_draws(run.tallies));
}

}  // namespace jrjc

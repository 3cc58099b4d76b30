#include "jrjc/sample.h"

#include <algorithm>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/api/describe_analysis.h"
#include "runtime/api/host_callbacks.h"
#include "runtime/api/load_space.h"
#include "runtime/api/prior_recovery.h"
#include "runtime/chains/run.h"
#include "runtime/draws/read_draws.h"
#include "runtime/loo/cross_validation.h"
#include "runtime/spaces/bound_model.h"
#include "runtime/summary/summarize.h"
#include "support/host_boundary.h"

namespace jrjc {
namespace {

void add_tuple_ranks(const std::string& name, const ast::SizedType& type, TupleRanks& ranks) {
  if (type.is_complex) {
    ranks[name] = static_cast<std::size_t>(rank(ast::unsized(type)));
    return;
  }
  if (!type.slots.empty()) ranks[name] = type.array_sizes.size();
  for (std::size_t slot = 0; slot < type.slots.size(); ++slot)
    add_tuple_ranks(name + '.' + std::to_string(slot + 1), type.slots[slot], ranks);
}

/// Of a single model's output.
TupleRanks tuple_ranks(const TargetSpec& target, const DrawLayout& layout) {
  const auto is_slot = [](const Column& column) { return column.name.find('.') != std::string::npos; };
  const auto program =
      std::ranges::any_of(layout.columns, is_slot) ? program_of(target.models.front(), target) : nullptr;
  if (!program) return {};
  TupleRanks ranks;
  const ast::Program& tree = program->tree();
  for (const auto* block : {&tree.parameters, &tree.transformed_parameters, &tree.generated_quantities}) {
    for (const ast::Statement& statement : *block) {
      if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node))
        add_tuple_ranks(declaration->name, declaration->type, ranks);
    }
  }
  return ranks;
}

/// Loads the space that `plan` is to sample, and completes the plan.
Space prepare(const Target& target, const Data& data, Plan& plan) {
  if (!plan.options.vary.empty()) throw InputError("--vary is for 'jrjc evidence'");
  Space space = load_space(target.spec(), data.values(), plan.space);
  describe_analysis(target.spec(), data.values(), space, plan.options, space.record);
  space.record.likelihood = plan.options.likelihood;
  complete_plan(space, data.values().files(), plan);
  return space;
}

}  // namespace

Validation validate(const Target& target, const Data& data, const SampleOptions& options,
                    const Callbacks& callbacks) {
  const LibraryScope scope;
  const Callbacks host = across_boundary(callbacks);
  Plan plan = begin_plan(options, host);
  plan.writes = false;
  if (options.likelihood) {
    const Space space = prepare(target, data, plan);
    if (options.loo) static_cast<void>(loo::CrossValidation(space, plan.space));
    return space.validation;
  }

  Validation validation = load_space(target.spec(), data.values(), plan.space).validation;
  const Space priors = prepare(target, data, plan);
  SampleOptions unsaved = options;
  unsaved.output = unsaved.report = unsaved.checkpoint = unsaved.resume = "";
  Plan trial = begin_plan(unsaved, host);
  complete_plan(priors, {}, trial);
  const SampleResult result = run_segment(priors, trial, host);
  if (result.interrupted || !result.summary) throw Interrupted();
  validation.recovery = confirm_prior_recovery(*result.summary);
  return validation;
}

SampleResult sample(const Target& target, const Data& data, const SampleOptions& options,
                    const Callbacks& callbacks) {
  const LibraryScope scope;
  const Callbacks host = across_boundary(callbacks);
  Plan plan = begin_plan(options, host);
  const Space space = prepare(target, data, plan);
  if (space.only_layout) plan.tuple_ranks = tuple_ranks(target.spec(), *space.only_layout);
  if (options.loo) {
    plan.analyse = [validation = loo::CrossValidation(space, plan.space)](RunRecord& record,
                                                                          Tallies tallies) {
      RunSummary counts;
      try {
        validation.run(rank_models(record.space, tallies, counts), tallies, record);
      } catch (const Interrupted&) {
        // The draws are whole, and must still be written.
        record.loo_warnings = {
            {"The cross-validation was interrupted. 'jrjc generate --loo' makes it from the saved draws."}};
      }
    };
  }
  return run_segment(space, plan, host);
}

RunSummary summarize_files(std::span<const std::filesystem::path> paths) {
  const LibraryScope scope;
  const SavedRun run = read_draws(paths);
  return summarize_run(run.record, with_draws(run.tallies));
}

}  // namespace jrjc

#include "jrjc/sample.h"

#include <algorithm>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/api/host_callbacks.h"
#include "runtime/api/load_space.h"
#include "runtime/api/prior_recovery.h"
#include "runtime/chains/run.h"
#include "runtime/draws/read_draws.h"
#include "runtime/spaces/bound_model.h"
#include "runtime/summary/summarize.h"
#include "support/host_boundary.h"

namespace jrjc {
namespace {

void add_tuple_ranks(const std::string& name, const ast::SizedType& type, TupleRanks& ranks) {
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
  Space space = load_space(target.spec(), data.values(), plan.space);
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
  if (options.likelihood) return prepare(target, data, plan).validation;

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
  return run_segment(space, plan, host);
}

RunSummary summarize_files(std::span<const std::filesystem::path> paths) {
  const LibraryScope scope;
  const SavedRun run = read_draws(paths);
  return summarize_run(run.record, with_draws(run.tallies));
}

}  // namespace jrjc

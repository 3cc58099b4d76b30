#include "jrjc/evidence.h"

#include "jrjc/error.h"
#include "runtime/api/host_callbacks.h"
#include "runtime/api/load_space.h"
#include "runtime/chains/options.h"
#include "runtime/chains/plan.h"
#include "runtime/compare/compare.h"
#include "runtime/compare/estimate_evidences.h"
#include "runtime/manifest/target_spec.h"
#include "support/host_boundary.h"
#include "support/write_whole_file.h"

namespace jrjc {
namespace {

/// One model is loaded as a manifest of one would be, so that its priors are audited.
Space load_integrable_space(TargetSpec target, const DataSet& data, const SpaceOptions& options) {
  if (target.schema == TargetSpec::Schema::None) target.schema = TargetSpec::Schema::Jrjc;
  Space space = load_space(target, data, options);
  if (space.integrand) return space;
  target.family.value().refuse(
      "a subset family has too many members for an evidence of each; 'jrjc sample' gives their "
      "probabilities");
}

}  // namespace

RunSummary evidence(const Target& target, const Data& data, const SampleOptions& options,
                    const Callbacks& callbacks) {
  const LibraryScope scope;
  if (!options.likelihood) throw InputError("an evidence needs the likelihood, so leave out --no-likelihood");
  if (!options.resume.empty()) throw InputError("an evidence has no checkpoints, so leave out --resume");
  const Callbacks host = across_boundary(callbacks);
  Plan plan = begin_plan(options, host);
  const std::filesystem::path output = options.output.empty() ? "" : resolve_output(options.output);
  const Space space = load_integrable_space(target.spec(), data.values(), plan.space);
  if (!output.empty()) {
    refuse_inputs(output, space.inputs);
    refuse_inputs(output, data.values().files());
    refuse_inputs(output, plan.space.init.files());
    if (!options.force) check_evidence_replaceable(output);
    make_folders_above(output);
    plan.claims.add(output);
  }
  const EvidenceFile file = estimate_evidences(
      space, plan.space, static_cast<std::size_t>(options.chains.value_or(default_chains)));
  if (!output.empty()) write_whole_file(output, to_json(file));
  return summarize_evidence_file(file);
}

RunSummary compare(std::span<const std::filesystem::path> files) {
  const LibraryScope scope;
  return summarize_evidence_file(join_evidence_files(files));
}

}  // namespace jrjc

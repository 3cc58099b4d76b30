#include "jrjc/evidence.h"

#include <fmt/format.h>
#include <algorithm>

#include "jrjc/error.h"
#include "runtime/api/describe_analysis.h"
#include "runtime/api/host_callbacks.h"
#include "runtime/api/load_space.h"
#include "runtime/api/shares.h"
#include "runtime/chains/destinations.h"
#include "runtime/chains/options.h"
#include "runtime/compare/compare.h"
#include "runtime/compare/estimate_evidences.h"
#include "runtime/compare/variation.h"
#include "runtime/loo/cross_validation.h"
#include "runtime/report/page.h"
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
      "a subset family with more than six free candidates has too many members for an evidence of each; "
      "'jrjc sample' gives their probabilities");
}

EvidenceFile estimate(const Space& space, const Plan& plan, const IntegralSource& source) {
  return estimate_evidences(space, plan.space,
                            static_cast<std::size_t>(plan.options.chains.value_or(default_chains)), source);
}

/// Each value gets an audit of its own, since a prior's mass may depend on it. Real data are no part of the
/// machine code, so that comes from the cache. `base` is the summary's own value, if it is one of them.
void add_variations(const VariedData& varied, std::string_view base, TargetSpec target, DataSet data,
                    const Plan& plan, const IntegralSource& source, RunSummary& summary) {
  SpaceOptions options = plan.space;
  options.note = SpaceOptions().note;
  summary.varied = varied.name;
  for (const std::string& value : varied.values) {
    try {
      assign(varied.name, value, target, data);
      add_variation(value,
                    value == base ? summary
                                  : summarize_evidence_file(
                                        estimate(load_integrable_space(target, data, options), plan, source)),
                    summary);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}\n  (at {}={})", error.what(), varied.name, value));
    }
  }
}

void cross_validate(const loo::CrossValidation& validation, RunRecord& record, RunSummary& summary) {
  std::vector<ModelSummary> ranked = summary.models;
  for (ModelSummary& model : ranked) model.key = record.space.key_of(model.key[0]);
  validation.run(ranked, {}, record);
  summary.loo = record.loo;
  summary.warnings.insert(summary.warnings.end(), record.loo_warnings.begin(), record.loo_warnings.end());
}

}  // namespace

RunSummary evidence_from(const IntegralSource& source, const Target& target, const Data& data,
                         const SampleOptions& options, const Callbacks& callbacks) {
  const LibraryScope scope;
  if (!options.likelihood) throw InputError("an evidence needs the likelihood, so leave out --no-likelihood");
  if (!options.resume.empty()) throw InputError("an evidence has no checkpoints, so leave out --resume");
  const Callbacks host = across_boundary(callbacks);
  Plan plan = begin_plan(options, host);
  TargetSpec spec = target.spec();
  DataSet values = data.values();
  const VariedData varied = options.vary.empty() ? VariedData() : read_varied(options.vary, spec);
  const std::string base =
      options.vary.empty() || is_bound(varied.name, spec, values) ? "" : varied.values.front();
  if (!base.empty()) assign(varied.name, base, spec, values);
  const Space space = load_integrable_space(spec, values, plan.space);
  RunRecord record{.seed = plan.space.compilation.seed, .space = space.record};
  describe_analysis(spec, values, space, options, record.space);

  std::vector<std::filesystem::path> inputs = space.inputs;
  for (const DataSet* read : {&values, &plan.space.init})
    inputs.insert(inputs.end(), read->files().begin(), read->files().end());
  const std::filesystem::path output =
      claim_output(plan.options.output, inputs, check_evidence_replaceable, plan);
  const std::filesystem::path page =
      claim_output(plan.options.report, inputs, report::check_replaceable, plan);
  std::optional<loo::CrossValidation> validation;
  if (options.loo) validation.emplace(space, plan.space);

  const EvidenceFile file = estimate(space, plan, source);
  if (!output.empty()) write_whole_file(output, to_json(file));
  RunSummary summary = summarize_evidence_file(file);
  if (!record.space.reference.empty()) set_reference(summary, record.space.reference);
  if (!options.vary.empty()) add_variations(varied, base, spec, values, plan, source, summary);
  if (!base.empty())
    summary.warnings.push_back({fmt::format(
        "The data have no {0}, so all but the table of its values is for {0}={1}.", varied.name, base)});
  if (validation) cross_validate(*validation, record, summary);
  std::ranges::stable_partition(summary.warnings, &Warning::serious);
  if (!page.empty()) report::write_page(record, summary, {}, page);
  return summary;
}

RunSummary evidence(const Target& target, const Data& data, const SampleOptions& options,
                    const Callbacks& callbacks) {
  const auto here = [](const ModelEvidence& /*model*/, const std::function<Integral()>& integrate) {
    return integrate();
  };
  return evidence_from(here, target, data, options, callbacks);
}

RunSummary compare(std::span<const std::filesystem::path> files) {
  const LibraryScope scope;
  return summarize_evidence_file(join_evidence_files(files));
}

}  // namespace jrjc

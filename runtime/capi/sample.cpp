#include <algorithm>

#include "jrjc/evidence.h"
#include "jrjc/generate.h"
#include "jrjc/report.h"
#include "runtime/capi/handles.h"

namespace capi = jrjc::capi;
using capi::required;

struct jrjc_result {
  explicit jrjc_result(jrjc::SampleResult outcome);
  explicit jrjc_result(const jrjc::Validation& validation);
  explicit jrjc_result(std::string tables) : text(std::move(tables)) {}
  jrjc_result(const jrjc_result&) = delete;
  jrjc_result& operator=(const jrjc_result&) = delete;

  bool interrupted = false;
  jrjc::RunSummary summary;
  std::string text, json;
  /// Their names point into `summary`.
  std::vector<jrjc_probability> models, inclusion;
  std::vector<jrjc_quantity> quantities;
};

namespace {

jrjc_probability view_of(const std::string& name, const jrjc::Frequency& frequency,
                         const jrjc::Estimate& evidence = {}) {
  return {name.c_str(),   frequency.probability, frequency.mcse, frequency.ess,
          frequency.rhat, evidence.value,        evidence.mcse};
}

jrjc_quantity view_of(const jrjc::QuantitySummary& quantity) {
  jrjc_quantity view{.name = quantity.name.c_str(),
                     .kind = static_cast<int>(quantity.kind),
                     .presence = quantity.presence,
                     .mean = quantity.mean,
                     .sd = quantity.sd,
                     .mcse = quantity.mcse,
                     .rhat = quantity.rhat,
                     .ess_bulk = quantity.ess_bulk,
                     .ess_tail = quantity.ess_tail};
  static_assert(sizeof view.quantiles == sizeof quantity.quantiles);
  std::ranges::copy(quantity.quantiles, view.quantiles);
  return view;
}

bool has_summary(const jrjc_result* result) { return result != nullptr && !result->json.empty(); }

}  // namespace

jrjc_result::jrjc_result(jrjc::SampleResult outcome) : interrupted(outcome.interrupted) {
  if (!outcome.summary) return;
  summary = *std::move(outcome.summary);
  text = jrjc::to_text(summary);
  json = jrjc::to_json(summary);
  for (const jrjc::ModelSummary& model : summary.models)
    models.push_back(view_of(model.name, model.posterior, model.log_evidence));
  for (const jrjc::InclusionSummary& entry : summary.inclusion)
    inclusion.push_back(view_of(entry.candidate, entry.inclusion));
  for (const jrjc::QuantitySummary& quantity : summary.quantities) quantities.push_back(view_of(quantity));
}

jrjc_result::jrjc_result(const jrjc::Validation& validation)
    : text(validation.headline + "\n" + validation.priors + validation.recovery) {}

jrjc_error* jrjc_validate(const jrjc_target* target, const jrjc_data* data, const jrjc_options* options,
                          jrjc_result** result) {
  return capi::create(result, [&] {
    const jrjc_options& given = capi::or_default(options);
    return jrjc::validate(required(target, "target").target, capi::or_default(data).values, given.controls,
                          given.callbacks);
  });
}

jrjc_error* jrjc_sample(const jrjc_target* target, const jrjc_data* data, const jrjc_options* options,
                        jrjc_result** result) {
  return capi::create(result, [&] {
    const jrjc_options& given = capi::or_default(options);
    return jrjc::sample(required(target, "target").target, capi::or_default(data).values, given.controls,
                        given.callbacks);
  });
}

jrjc_error* jrjc_summarize_files(const char* const* paths, size_t count, jrjc_result** result) {
  return capi::create(result, [&] {
    return jrjc::SampleResult{.summary = jrjc::summarize_files(capi::paths_of(paths, count))};
  });
}

jrjc_error* jrjc_write_report(const char* const* paths, size_t count, const char* page,
                              jrjc_result** result) {
  return capi::create(result, [&] {
    return jrjc::SampleResult{
        .summary = jrjc::write_report(capi::paths_of(paths, count), capi::text_of(page, "page"))};
  });
}

jrjc_error* jrjc_write_report_with(const char* const* paths, size_t count, const jrjc_options* options,
                                   jrjc_result** result) {
  return capi::create(result, [&] {
    return jrjc::SampleResult{
        .summary = jrjc::write_report(capi::paths_of(paths, count), required(options, "options").controls)};
  });
}

jrjc_error* jrjc_generate_quantities(const jrjc_target* target, const jrjc_data* data,
                                     const char* const* paths, size_t count, const jrjc_options* options,
                                     jrjc_result** result) {
  return capi::create(result, [&] {
    const jrjc_options& given = capi::or_default(options);
    return jrjc::generate(required(target, "target").target, capi::or_default(data).values,
                          capi::paths_of(paths, count), given.controls, given.callbacks);
  });
}

jrjc_error* jrjc_evidence(const jrjc_target* target, const jrjc_data* data, const jrjc_options* options,
                          jrjc_result** result) {
  return capi::create(result, [&] {
    const jrjc_options& given = capi::or_default(options);
    return jrjc::SampleResult{.summary = jrjc::evidence(required(target, "target").target,
                                                        capi::or_default(data).values, given.controls,
                                                        given.callbacks)};
  });
}

jrjc_error* jrjc_compare(const char* const* paths, size_t count, jrjc_result** result) {
  return capi::create(
      result, [&] { return jrjc::SampleResult{.summary = jrjc::compare(capi::paths_of(paths, count))}; });
}

jrjc_error* jrjc_result_with_reference(const jrjc_result* summary, const char* name, jrjc_result** result) {
  return capi::create(result, [&] {
    jrjc::RunSummary copy = required(summary, "summary").summary;
    jrjc::set_reference(copy, capi::text_of(name, "name"));
    return jrjc::SampleResult{.summary = std::move(copy), .interrupted = summary->interrupted};
  });
}

jrjc_error* jrjc_result_tables(const jrjc_result* summary, const char* format, const char* table,
                               jrjc_result** result) {
  return capi::create(result, [&] {
    return jrjc::to_tables(required(summary, "summary").summary, capi::text_of(format, "format"),
                           capi::text_or(table, ""));
  });
}

void jrjc_result_free(jrjc_result* result) { delete result; }

int jrjc_result_interrupted(const jrjc_result* result) { return result != nullptr && result->interrupted; }
int jrjc_result_reliable(const jrjc_result* result) {
  return has_summary(result) && result->summary.reliable();
}
int64_t jrjc_result_draws(const jrjc_result* result) { return result != nullptr ? result->summary.draws : 0; }

const char* jrjc_result_text(const jrjc_result* result) {
  return result != nullptr && !result->text.empty() ? result->text.c_str() : nullptr;
}

const char* jrjc_result_json(const jrjc_result* result) {
  return has_summary(result) ? result->json.c_str() : nullptr;
}

const jrjc_probability* jrjc_result_model(const jrjc_result* result, size_t index) {
  return result != nullptr ? capi::element_at(result->models, index) : nullptr;
}

const jrjc_probability* jrjc_result_inclusion(const jrjc_result* result, size_t index) {
  return result != nullptr ? capi::element_at(result->inclusion, index) : nullptr;
}

const jrjc_quantity* jrjc_result_quantity(const jrjc_result* result, size_t index) {
  return result != nullptr ? capi::element_at(result->quantities, index) : nullptr;
}

const char* jrjc_result_warning(const jrjc_result* result, size_t index) {
  if (result == nullptr || index >= result->summary.warnings.size()) return nullptr;
  return result->summary.warnings[index].text.c_str();
}

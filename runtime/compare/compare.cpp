#include "runtime/compare/compare.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "jrjc/error.h"
#include "runtime/summary/summarize.h"
#include "support/file.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;

/// `origins` has the file of each model.
void require_comparable(std::span<const ModelEvidence> models, std::span<const fs::path* const> origins) {
  const auto label = [&](std::size_t i) {
    return fmt::format("'{}' of {}", models[i].name, origins[i]->string());
  };
  std::map<std::pair<std::string, std::string>, std::size_t> seen;
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (const auto [earlier, is_new] = seen.try_emplace({models[i].name, models[i].identity}, i); !is_new) {
      throw InputError(fmt::format("{} and {} are the same model with the same data; give only one of them",
                                   label(earlier->second), label(i)));
    }
    require_same_basis(label(0), models[0].basis, label(i), models[i].basis);
  }
}

void tell_apart(std::span<ModelEvidence> models, std::span<const fs::path* const> origins) {
  std::vector<std::string> plain;
  for (const ModelEvidence& model : models) plain.push_back(model.name);
  for (const bool whole_path : {false, true}) {
    std::map<std::string, int> uses;
    for (const ModelEvidence& model : models) ++uses[model.name];
    for (std::size_t i = 0; i < models.size(); ++i) {
      if (uses[models[i].name] > 1)
        models[i].name = (whole_path ? *origins[i] : origins[i]->stem()).string() + ':' + plain[i];
    }
  }
}

}  // namespace

EvidenceFile join_evidence_files(std::span<const fs::path> paths) {
  if (paths.empty()) throw InputError("no evidence file was given");
  EvidenceFile joined;
  std::vector<const fs::path*> origins;
  for (const fs::path& path : paths) {
    EvidenceFile file = parse_evidence_file(read_whole_file(path), path.string());
    if (paths.size() == 1) return file;
    joined.as_written = joined.as_written || file.as_written;
    joined.up_to_constant = joined.up_to_constant || file.up_to_constant;
    for (const Warning& warning : file.warnings) {
      if (std::ranges::count(joined.warnings, warning.text, &Warning::text) == 0)
        joined.warnings.push_back(warning);
    }
    for (const ModelEvidence& model : file.models) {
      joined.models.emplace_back(model).prior *= static_cast<double>(file.models.size());
      origins.push_back(&path);
    }
  }
  for (ModelEvidence& model : joined.models) model.prior /= static_cast<double>(joined.models.size());
  require_comparable(joined.models, origins);
  tell_apart(joined.models, origins);
  return joined;
}

RunSummary summarize_evidence_file(const EvidenceFile& file) {
  RunSummary summary{
      .kind = SpaceKind::Listed, .evidence_up_to_constant = file.up_to_constant, .warnings = file.warnings};
  for (const ModelEvidence& model : file.models) {
    summary.models.push_back({.id = std::ssize(summary.models),
                              .name = model.name,
                              .prior = model.prior,
                              .log_evidence = {model.log_integral.value - log_product(model.divisors).value,
                                               model.log_integral.mcse},
                              .key = {summary.models.size()},
                              .divisors = model.divisors});
    if (model.doubt.empty()) continue;
    const bool has_estimate = std::isfinite(model.log_integral.value);
    summary.warnings.push_back({fmt::format("The estimate of the evidence of {} {}.{}", model.name,
                                            model.doubt, has_estimate ? " Try more --warmup." : ""),
                                true, model.doubt});
  }
  compare_by_evidence(summary);
  for (ModelSummary& model : summary.models)
    model.posterior = {.probability = model.evidence_probability.value,
                       .mcse = model.evidence_probability.mcse};
  std::ranges::stable_sort(summary.models, std::greater(), [](const ModelSummary& model) {
    return std::fmax(model.log_evidence.value + std::log(model.prior), -HUGE_VAL);
  });
  SpaceRecord space{.kind = SpaceKind::Listed, .as_written = file.as_written, .is_grid = file.is_grid};
  for (const ModelEvidence& model : file.models)
    space.models.push_back({.prior = model.prior, .candidates = model.candidates});
  add_divisors(space, summary);
  for (const std::string& candidate : file.candidates) summary.inclusion.push_back({candidate});
  add_inclusion_factors(space, {}, summary);
  std::ranges::stable_partition(summary.warnings, &Warning::serious);
  return summary;
}

}  // namespace jrjc

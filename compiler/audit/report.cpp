#include "compiler/audit/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/syntax/diagnostics.h"

namespace jrjc {

void throw_refusals(const PriorReport& report) {
  Diagnostics diagnostics;
  for (const PriorVerdict& verdict : report.parameters) {
    if (verdict.kind != PriorVerdict::Kind::Refused) continue;
    diagnostics.error(verdict.location, "the model probabilities would be wrong because of '{}': {}{}",
                      verdict.parameter, verdict.reason, verdict.remedy);
  }
  diagnostics.throw_errors();
}

std::string to_string(const PriorReport& report) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"normalised", "cancelling", "not decidable", "refused"});
  std::size_t width = 0;
  for (const PriorVerdict& verdict : report.parameters) width = std::max(width, verdict.parameter.size());
  std::string text;
  const std::string* model = nullptr;
  for (const PriorVerdict& verdict : report.parameters) {
    if (model == nullptr || *model != verdict.model) text += fmt::format("Priors of {}\n", verdict.model);
    model = &verdict.model;
    text += fmt::format("  {:<{}}  {:<13}  {}\n", verdict.parameter, width,
                        kinds.at(static_cast<std::size_t>(verdict.kind)), verdict.reason);
  }
  if (report.evidence == PriorReport::Evidence::UpToSharedConstant)
    text += "Log evidences are known up to a shared constant.\n";
  if (report.evidence == PriorReport::Evidence::Unverified) {
    text += "Model probabilities are right only if the priors that are not decidable integrate to one.\n";
  }
  for (const std::string& mismatch : report.mismatches) text += mismatch + "\n";
  return text;
}

std::vector<std::string> prior_warnings(const PriorReport& report) {
  std::vector<std::string> warnings;
  for (const PriorVerdict& verdict : report.parameters) {
    if (verdict.kind != PriorVerdict::Kind::Undecidable) continue;
    warnings.push_back(fmt::format("{}: check that the prior of '{}' integrates to one: {}",
                                   to_string(verdict.location), verdict.parameter, verdict.reason));
  }
  return warnings;
}

}  // namespace jrjc

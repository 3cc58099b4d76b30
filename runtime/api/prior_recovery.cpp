#include "runtime/api/prior_recovery.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <vector>

#include "jrjc/error.h"

namespace jrjc {
namespace {

/// A difference counts if it exceeds both this many standard errors and the second number.
constexpr double tolerated_errors = 5;
constexpr double tolerated_difference = 0.003;
constexpr double widest_error = 0.03;
constexpr std::size_t most_rows = 12;

struct Recovery {
  std::string name;
  double prior, found, error;

  [[nodiscard]] double excess() const {
    return std::abs(found - prior) / std::max(tolerated_errors * error, tolerated_difference);
  }
};

std::vector<Recovery> compare(const RunSummary& summary) {
  std::vector<Recovery> rows;
  const auto add = [&](std::string name, double prior, const Frequency& found) {
    if (!(prior < 1)) return;
    // The error is that of a frequency whose mean is the prior. An indicator that never changed has no ESS.
    const double draws = std::fmin(found.ess, static_cast<double>(summary.draws));
    const double error = std::fmax(std::sqrt(prior * (1 - prior) / draws), found.mcse);
    rows.push_back({std::move(name), prior, found.probability, error});
  };
  for (const ModelSummary& model : summary.models) add("model " + model.name, model.prior, model.posterior);
  if (summary.kind != SpaceKind::Subset) return rows;
  for (const SizeSummary& size : summary.sizes)
    add(fmt::format("size {}", size.size), size.prior, size.posterior);
  for (const InclusionSummary& entry : summary.inclusion)
    add("inclusion of " + entry.candidate, entry.prior, entry.inclusion);
  return rows;
}

std::string tabulate(std::span<const Recovery> rows) {
  std::string text = fmt::format("  {:>8}  {:>8}  {:>8}\n", "prior", "found", "mcse");
  for (const Recovery& row : rows.first(std::min(rows.size(), most_rows)))
    text += fmt::format("  {:8.4f}  {:8.4f}  {:8.4f}  {}\n", row.prior, row.found, row.error, row.name);
  return text;
}

}  // namespace

std::string confirm_prior_recovery(const RunSummary& summary) {
  std::vector<Recovery> rows = compare(summary);
  if (rows.empty())
    throw InputError("--no-likelihood: this target has no model prior that is known, to compare with");
  std::ranges::sort(rows, std::greater(), &Recovery::excess);
  if (rows.front().excess() > 1) {
    throw InputError(
        "with the likelihood switched off, the jumps do not recover the model prior. The largest "
        "differences:\n" +
        tabulate(rows) +
        "A prior may be improper or lack a constant, or the terms that were switched off may not be the "
        "whole "
        "likelihood and nothing else.");
  }
  if (std::ranges::max(rows, {}, &Recovery::error).error > widest_error) {
    std::ranges::sort(rows, std::greater(), &Recovery::error);
    throw InputError(
        "with the likelihood switched off, the chains mix too slowly to be compared with the model prior:\n" +
        tabulate(rows) + "Try more --samples.");
  }
  return fmt::format(
      "With the likelihood switched off, {} draws recover all {} prior probabilities. The furthest:\n{}",
      summary.draws, rows.size(), tabulate(rows));
}

}  // namespace jrjc

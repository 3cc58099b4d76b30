#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "jrjc/summary.h"
#include "runtime/output/names.h"

namespace jrjc {
namespace {

using Row = std::vector<std::string>;

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

/// The first row is the heading. The first column is set to the left, the others to the right.
std::string table(std::string_view title, std::vector<Row> rows, std::size_t most) {
  if (rows.size() == 1) return "";
  const std::size_t hidden = rows.size() - 1 - std::min(most, rows.size() - 1);
  rows.resize(rows.size() - hidden);
  std::vector<std::size_t> widths(rows[0].size());
  for (Row& row : rows) {
    row[0] = printable(row[0]);
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text = fmt::format("\n{}\n", printable(title));
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      text += "  " + (i == 0 ? row[i] + padding : padding + row[i]);
    }
    text += '\n';
  }
  if (hidden > 0) text += fmt::format("  ... and {} more (--all shows them)\n", hidden);
  return text;
}

std::string fixed(double value, int decimals) {
  return std::isfinite(value) ? fmt::format("{:.{}f}", value, decimals) : "-";
}

std::string significant(double value, int digits) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}g}", value, digits);
}

/// With as many digits as it takes to show a hundredth of `scale`.
std::string at_scale(double value, double scale) {
  const double digits = std::log10(std::abs(value) / scale) + 3;
  return significant(value, std::isfinite(digits) ? static_cast<int>(std::clamp(digits, 3.0, 12.0)) : 6);
}

Row frequency_row(const std::string& name, const Frequency& frequency) {
  return {name, fixed(frequency.probability, 4), fixed(frequency.mcse, 4), fixed(frequency.ess, 0),
          fixed(frequency.rhat, 3)};
}

std::string model_table(const RunSummary& summary, std::size_t most) {
  std::vector<Row> rows{{"model", "probability", "MCSE", "ESS", "R-hat", "prior"}};
  for (const ModelSummary& model : summary.models) {
    rows.push_back(frequency_row(model.name, model.posterior));
    rows.back().push_back(significant(model.prior, 3));
  }
  return table("Model probabilities, from the visits", rows, most);
}

/// Also where the factor itself is too small for a double.
std::string bayes_factor(double logarithm) {
  if (!(logarithm < -600)) return significant(std::exp(logarithm), 3);
  return fmt::format("1e{:.0f}", logarithm / std::log(10));
}

std::string evidence_table(const RunSummary& summary, std::size_t most) {
  std::vector<Row> rows{{"model", "log evidence", "MCSE", "Bayes factor", "error", "probability"}};
  for (const ModelSummary& model : summary.models) {
    if (std::isnan(model.log_evidence.value)) continue;
    const bool is_reference = model.name == summary.reference_model;
    rows.push_back({model.name, fixed(model.log_evidence.value, 3), fixed(model.log_evidence.mcse, 3),
                    bayes_factor(model.log_bayes_factor.value),
                    is_reference ? "" : fixed(100 * model.log_bayes_factor.mcse, 1) + "%",
                    significant(model.evidence_probability.value, 4)});
  }
  std::string text = table(
      fmt::format("Evidence, by bridge sampling, and Bayes factors against {}", summary.reference_model),
      rows, most);
  if (!text.empty() && summary.evidence_up_to_constant) {
    text += "  The log evidences are known up to one shared constant, which the Bayes factors do not need.\n";
  }
  return text;
}

std::string inclusion_table(const RunSummary& summary, std::size_t most) {
  std::vector<InclusionSummary> sorted = summary.inclusion;
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.inclusion.visits; });
  std::vector<Row> rows{{"candidate", "probability", "MCSE", "ESS", "R-hat"}};
  for (const InclusionSummary& entry : sorted)
    rows.push_back(frequency_row(entry.candidate, entry.inclusion));
  return table("Inclusion probabilities", rows, most);
}

Row quantity_row(const QuantitySummary& quantity) {
  const auto shown = [&](double value) { return at_scale(value, quantity.sd); };
  return {quantity.name,
          shown(quantity.mean),
          significant(quantity.mcse, 2),
          significant(quantity.sd, 3),
          shown(quantity.quantiles[1]),
          shown(quantity.quantiles[2]),
          shown(quantity.quantiles[3]),
          fixed(quantity.ess_bulk, 0),
          fixed(quantity.ess_tail, 0),
          fixed(quantity.rhat, 3)};
}

std::string quantity_tables(const RunSummary& summary, std::size_t most) {
  const Row heading{"name", "mean", "MCSE", "sd", "5%", "50%", "95%", "bulk ESS", "tail ESS", "R-hat"};
  std::vector<Row> everywhere{heading};
  std::vector<Row> given{heading};
  std::vector<Row> averaged{{"name", "present", "mean", "MCSE", "sd"}};
  std::vector<const QuantitySummary*> partial;
  for (const QuantitySummary& quantity : summary.quantities) {
    if (quantity.draws == summary.draws) {
      everywhere.push_back(quantity_row(quantity));
    } else {
      partial.push_back(&quantity);
    }
  }
  if (partial.size() > most) std::ranges::stable_sort(partial, std::greater(), &QuantitySummary::draws);
  for (const QuantitySummary* quantity : partial) {
    given.push_back(quantity_row(*quantity));
    // Zero is what leaving out a coefficient means. It is no value for a prediction that a model lacks.
    if (quantity->kind != ValueKind::Parameter) continue;
    averaged.push_back({quantity->name, fixed(quantity->presence, 4),
                        at_scale(quantity->averaged_mean.value, quantity->averaged_sd),
                        significant(quantity->averaged_mean.mcse, 2), significant(quantity->averaged_sd, 3)});
  }
  if (summary.kind == SpaceKind::Single) return table("Posterior", everywhere, most);
  return table("In every visited model, averaged over models", everywhere, most) +
         table("In some models, given presence", given, most) +
         table("In some models, averaged over all with 0 for absence", averaged, most);
}

std::string jump_line(const RunSummary& summary) {
  std::int64_t attempts = 0;
  std::int64_t accepts = 0;
  for (const MoveCounts& move : summary.moves) {
    attempts += move.attempts;
    accepts += move.accepts;
  }
  const std::string rate =
      attempts == 0
          ? ""
          : fmt::format("; {:.1f}% of {} jumps accepted",
                        100 * static_cast<double>(accepts) / static_cast<double>(attempts), attempts);
  return fmt::format("\n{} model changes and {} round trips{}\n", summary.model_changes, summary.round_trips,
                     rate);
}

std::string warning_list(const RunSummary& summary, bool serious, std::size_t most) {
  std::string text;
  std::size_t count = 0;
  for (const Warning& warning : summary.warnings) {
    if (warning.serious == serious && count++ < most)
      text += fmt::format("  - {}\n", printable(warning.text));
  }
  if (count > most) text += fmt::format("  ... and {} more (--all shows them)\n", count - most);
  return count == 0 ? "" : fmt::format("\n{}\n{}", serious ? "Warnings" : "Notes", text);
}

}  // namespace

std::string to_text(const RunSummary& summary, std::size_t rows) {
  std::string text = fmt::format("{} draws from {} chain{}\n", summary.draws, summary.chains,
                                 summary.chains == 1 ? "" : "s");
  if (summary.kind != SpaceKind::Single) {
    text += model_table(summary, rows) + evidence_table(summary, rows) + inclusion_table(summary, rows);
  }
  text += quantity_tables(summary, rows);
  if (summary.kind != SpaceKind::Single) text += jump_line(summary);
  text += warning_list(summary, false, rows / 5) + warning_list(summary, true, rows);
  return text + fmt::format("\nVerdict: {}\n", printable(verdict(summary)));
}

}  // namespace jrjc

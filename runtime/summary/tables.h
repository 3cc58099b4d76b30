#pragma once

// The tables of a summary, which the terminal and the HTML page lay out in their own ways.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/summary.h"

namespace jrjc {

struct SummaryTable {
  /// A probability to draw.
  struct Bar {
    double probability = not_defined;
    double mcse = not_defined;
    double prior = not_defined;
  };

  using Row = std::vector<std::string>;

  std::string title;
  Row heading;
  /// Each starts with a name.
  std::vector<Row> rows;
  /// One for each row, or none. It belongs with the second cell.
  std::vector<Bar> bars;
  /// How many rows were cut.
  std::size_t hidden = 0;
  /// How many more there are that the summary itself lacks.
  std::size_t unlisted = 0;
  /// What the reader must know besides.
  std::string remark;
};

// A table that does not apply has no rows. None has more than `most`.

SummaryTable model_table(const RunSummary& summary, std::size_t most);
SummaryTable evidence_table(const RunSummary& summary, std::size_t most);
SummaryTable inclusion_table(const RunSummary& summary, std::size_t most);
SummaryTable size_table(const RunSummary& summary, std::size_t most);
SummaryTable move_table(const RunSummary& summary, std::size_t most);
std::vector<SummaryTable> quantity_tables(const RunSummary& summary, std::size_t most);

/// The probabilities with their priors and their Bayes factors against the reference.
SummaryTable comparison_table(const RunSummary& summary, std::size_t most);
/// The Bayes factor between each two of the `most` most probable models.
SummaryTable pair_table(const RunSummary& summary, std::size_t most);
/// What the visits say beside what the evidences do, where both are known.
SummaryTable check_table(const RunSummary& summary, std::size_t most);
SummaryTable loo_table(const RunSummary& summary, std::size_t most);
/// A column for each value that was tried: of the models' Bayes factors, and of the candidates'.
SummaryTable varied_model_table(const RunSummary& summary, std::size_t most);
SummaryTable varied_inclusion_table(const RunSummary& summary, std::size_t most);

/// The quantities of a summary, by what a reader wants of them.
struct Effects {
  /// The parameters that the models differ in, and whatever else has an entry for each candidate. The most
  /// often present come first.
  std::vector<const QuantitySummary*> selected;
  /// The rest, by their kind.
  std::vector<const QuantitySummary*> shared, transformed, generated;
};
Effects effects_of(const RunSummary& summary);
/// The selected and the shared ones.
SummaryTable effect_table(const Effects& effects, std::size_t most);
/// With 95% intervals. If some draws lack one, also with its presence, and averaged with zeros if `averages`.
SummaryTable interval_table(std::string title, std::span<const QuantitySummary* const> quantities,
                            std::size_t most, bool averages);

/// `>1200`, `0.325`, `3.7e-348`.
std::string factor_text(const BayesFactor& factor);
/// The relative error of a number whose logarithm has the error `mcse`.
std::string error_text(double mcse);
/// A frequency of 0 is shown as less than one draw's worth, unless its `prior` is 0 too.
std::string share_text(const Frequency& frequency, double prior, const RunSummary& summary);
/// What is before the indices.
std::string_view variable_of(std::string_view name);

/// A sentence for each constant that was divided out, with the models that have it.
std::vector<std::string> describe_divisors(const RunSummary& summary);

/// A mean, a standard deviation or a quantile of `quantity`, with as many digits as its spread calls for.
std::string value_text(double value, const QuantitySummary& quantity);

/// `4,000 draws from 4 chains, in 3 of 8 models`.
std::string describe_draws(const RunSummary& summary);
/// A sentence on how freely the chains moved between models.
std::string describe_jumps(const RunSummary& summary);

}  // namespace jrjc

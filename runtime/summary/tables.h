#pragma once

// The tables of a summary, which the terminal and the HTML page lay out in their own ways.

#include <cstddef>
#include <string>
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
  /// One for each row, or none.
  std::vector<Bar> bars;
  /// How many rows were cut.
  std::size_t hidden = 0;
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

/// A sentence for each constant that was divided out, with the models that have it.
std::vector<std::string> describe_divisors(const RunSummary& summary);

/// A mean, a standard deviation or a quantile of `quantity`, with as many digits as its spread calls for.
std::string value_text(double value, const QuantitySummary& quantity);

/// `4,000 draws from 4 chains, in 3 of 8 models`.
std::string describe_draws(const RunSummary& summary);
/// A sentence on how freely the chains moved between models.
std::string describe_jumps(const RunSummary& summary);

}  // namespace jrjc

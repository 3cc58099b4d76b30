#include "runtime/priors/row_sums.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jrjc::priors {

double log_sum_by_rows(VariedLikelihood& likelihood, double budget) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  const std::span<const double> observed = likelihood.observed();
  if (likelihood.variables().size() != 1 || observed.empty()) return unknown;
  const VariedVariable& table = likelihood.variables().front();
  if (!table.is_integer || table.row_length < 2) return unknown;
  Span range = table.supports.front().span;
  if (!std::isfinite(range.upper)) range.upper = std::ranges::max(observed);
  const auto size = static_cast<double>(observed.size());
  const auto length = static_cast<double>(table.row_length);
  if (!(std::pow(range.upper - range.lower + 1, length) * size * size / length <= budget)) return unknown;

  std::vector<double> values(observed.begin(), observed.end());
  const auto total_at = [&](std::span<const double> all) {
    const auto terms = likelihood.terms_at(all);
    const double total = terms ? std::reduce(terms->begin(), terms->end()) : -infinity;
    return std::isnan(total) ? -infinity : total;
  };
  const double before = total_at(values);
  double log_sum = before;
  // Each row at one of its other possible values, and what those changes add up to if the rows are
  // independent.
  std::vector<double> others = values;
  double changes = 0;
  Random random(0, 0);
  for (std::size_t start = 0; start < values.size(); start += table.row_length) {
    const std::span row = std::span(values).subspan(start, table.row_length);
    std::ranges::fill(row, range.lower);
    double log_row_sum = -infinity;
    double chosen = 0;
    for (std::size_t possible = 0;;) {
      const double change = total_at(values) - before;
      log_row_sum = log_add(log_row_sum, change);
      if (std::isfinite(change) && random.index(++possible) == 0) {
        chosen = change;
        std::ranges::copy(row, std::span(others).subspan(start).begin());
      }
      const auto digit = std::ranges::find_if(row, [&](double value) { return value < range.upper; });
      if (digit == row.end()) break;
      ++*digit;
      std::fill(row.begin(), digit, range.lower);
    }
    std::ranges::copy(observed.subspan(start, row.size()), row.begin());
    log_sum += log_row_sum;
    changes += chosen;
  }
  return std::abs(total_at(others) - before - changes) < 1e-8 * (1 + std::abs(before) + std::abs(changes))
             ? log_sum
             : unknown;
}

}  // namespace jrjc::priors

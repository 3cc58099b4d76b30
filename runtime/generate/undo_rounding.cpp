#include "runtime/generate/undo_rounding.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace jrjc {
namespace {

/// Relative. Six digits give a tenth of it.
constexpr double rounding = 1e-4;

using Line = std::vector<double*>;

void scale_to_one(const Line& line, double power) {
  double sum = 0;
  for (const double* value : line) sum += std::pow(*value, power);
  if (!(std::abs(sum - 1) < rounding)) return;
  for (double* value : line) *value /= std::pow(sum, 1 / power);
}

void centre(const Line& line) {
  double sum = 0;
  double size = 0;
  for (const double* value : line) {
    sum += *value;
    size += std::abs(*value);
  }
  if (!(std::abs(sum) < rounding * size)) return;
  for (double* value : line) *value -= sum / static_cast<double>(line.size());
}

void break_ties(const Line& line) {
  for (std::size_t i = 1; i < line.size(); ++i) {
    const double gap = *line[i] - *line[i - 1];
    if (gap <= 0 && -gap <= 1e-12 * std::abs(*line[i])) *line[i] = std::nextafter(*line[i - 1], HUGE_VAL);
  }
}

/// `from_last` counts the axis from the end of the variable's shape.
template <class Mend>
void for_each_line(const Variable& variable, std::size_t from_last, std::span<double> draw,
                   const Mend& mend) {
  const std::size_t axis = variable.shape.size() - 1 - from_last;
  const auto length = static_cast<std::size_t>(variable.shape[axis]);
  std::size_t stride = 1;
  for (std::size_t i = 0; i < axis; ++i) stride *= static_cast<std::size_t>(variable.shape[i]);
  Line line(length);
  for (std::size_t first = 0; first < variable.size; ++first) {
    if (first / stride % length != 0) continue;
    for (std::size_t i = 0; i < length; ++i) line[i] = &draw[variable.offset + first + i * stride];
    mend(line);
  }
}

}  // namespace

void undo_rounding(std::span<const Variable> variables, std::span<double> draw) {
  const auto sum_to_one = [](const Line& line) { scale_to_one(line, 1); };
  const auto unit_length = [](const Line& line) { scale_to_one(line, 2); };
  for (const Variable& variable : variables) {
    if (variable.kind != Variable::Kind::Parameter || !variable.is_constrained) continue;
    const std::string& type = variable.type;
    if (type == "simplex" || type == "row_stochastic_matrix") for_each_line(variable, 0, draw, sum_to_one);
    if (type == "column_stochastic_matrix") for_each_line(variable, 1, draw, sum_to_one);
    if (type == "unit_vector" || type == "cholesky_factor_corr")
      for_each_line(variable, 0, draw, unit_length);
    if (type.starts_with("sum_to_zero")) for_each_line(variable, 0, draw, centre);
    if (type == "sum_to_zero_matrix") for_each_line(variable, 1, draw, centre);
    if (type.ends_with("ordered")) for_each_line(variable, 0, draw, break_ties);
  }
}

}  // namespace jrjc

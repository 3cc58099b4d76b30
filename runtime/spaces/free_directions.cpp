#include "runtime/spaces/free_directions.h"

#include <cmath>
#include <optional>

#include "runtime/spaces/constraints.h"

namespace jrjc {
namespace {

using enum BaseType;

/// One element of the variable's arrays. Arrays vary fastest in a draw.
struct Element {
  std::size_t start, stride, rows, columns;

  [[nodiscard]] std::size_t at(std::size_t row, std::size_t column) const {
    return start + stride * (row + rows * column);
  }
};

std::optional<FreeDirection> direction_of(Tie tie, const Element& element, std::size_t row,
                                          std::size_t column, std::span<const double> values) {
  const std::size_t entry = element.at(row, column);
  const auto when = [&](bool is_free, std::size_t dependent, double slope) {
    return is_free ? std::optional(FreeDirection{entry, dependent, slope}) : std::nullopt;
  };
  switch (tie) {
    case Tie::ColumnSum: return when(row + 1 < element.rows, element.at(element.rows - 1, column), -1);
    case Tie::RowSum: return when(column + 1 < element.columns, element.at(row, element.columns - 1), -1);
    case Tie::Symmetric: return when(row >= column, element.at(column, row), row == column ? 0 : 1);
    case Tie::UnitDiagonal: return when(row > column, element.at(column, row), 1);
    case Tie::Triangular: return when(row >= column, entry, 0);
    case Tie::UnitRows:
      return when(row > column, element.at(row, row), -values[entry] / values[element.at(row, row)]);
    case Tie::None: break;
  }
  return when(true, entry, 0);
}

}  // namespace

BaseType plain_type(const Variable& parameter) {
  const Constraint* const constraint = constraint_of(parameter);
  return constraint == nullptr ? Invalid : constraint->plain;
}

double append_free_directions(const Variable& variable, std::span<const double> values,
                              std::vector<FreeDirection>& directions) {
  if (variable.is_integer || variable.size == 0) return 0;
  const Constraint& rule = *find_constraint(variable.type);
  const auto from_end = [&](std::size_t place) {
    return static_cast<std::size_t>(variable.shape[variable.shape.size() - place]);
  };
  const bool is_matrix = rule.plain == Matrix;
  const std::size_t rows = rule.plain == Real ? 1 : from_end(is_matrix ? 2 : 1);
  const std::size_t columns = is_matrix ? from_end(1) : 1;
  const std::size_t elements = variable.size / (rows * columns);
  for (std::size_t i = 0; i < variable.size; ++i) {
    const Element element{variable.offset + i % elements, elements, rows, columns};
    if (const auto direction =
            direction_of(rule.tie, element, i / elements % rows, i / elements / rows, values)) {
      directions.push_back(*direction);
    }
  }
  // Stan measures these by area on their plane, not by the volume of all entries but the last.
  if (rule.entries != Entries::Centred) return 0;
  return 0.5 * static_cast<double>(elements) * std::log(static_cast<double>(rows));
}

}  // namespace jrjc

#include "runtime/draws/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

namespace jrjc {

std::string_view to_string(ValueKind kind) {
  switch (kind) {
    case ValueKind::Parameter: return "parameter";
    case ValueKind::Transformed: return "transformed";
    case ValueKind::Generated: break;
  }
  return "generated";
}

ValueKind value_kind(Variable::Kind kind) {
  switch (kind) {
    case Variable::Kind::Parameter: return ValueKind::Parameter;
    case Variable::Kind::Transformed: return ValueKind::Transformed;
    case Variable::Kind::Generated: break;
  }
  return ValueKind::Generated;
}

void append_columns(const std::string& name, std::span<const std::int64_t> shape, ValueKind kind,
                    std::vector<Column>& columns) {
  if (shape.empty()) {
    columns.push_back({name, kind});
    return;
  }
  if (std::ranges::find(shape, 0) != shape.end()) return;
  std::vector<std::int64_t> index(shape.size(), 1);
  for (std::size_t carried = 0; carried < shape.size();) {
    columns.push_back({fmt::format("{}[{}]", name, fmt::join(index, ",")), kind});
    for (carried = 0; carried < shape.size() && ++index[carried] > shape[carried]; ++carried) {
      index[carried] = 1;
    }
  }
}

std::vector<Column> columns_of(std::span<const Variable> variables) {
  std::vector<Column> columns;
  for (const Variable& variable : variables) {
    append_columns(variable.name, variable.shape, value_kind(variable.kind), columns);
  }
  return columns;
}

}  // namespace jrjc

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "jrjc/draw.h"
#include "runtime/model/model.h"

namespace jrjc {

ValueKind value_kind(Variable::Kind kind);

/// Appends the scalars of a variable, the first index varying fastest.
void append_columns(const std::string& name, std::span<const std::int64_t> shape, ValueKind kind,
                    std::vector<Column>& columns);

/// The columns of what `Evaluator::write_draw` writes.
std::vector<Column> columns_of(std::span<const Variable> variables);

}  // namespace jrjc

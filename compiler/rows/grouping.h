#pragma once

#include "compiler/rows/rows.h"

namespace jrjc::rows {

/// The numbers of rows that agree in every key.
using Group = std::vector<std::int32_t>;

/// The groups in the order of their keys, the first key varying slowest. Empty if there are more than `most`.
std::vector<Group> group_rows(const Rows& rows, const std::vector<const Column*>& keys, std::size_t most);

}  // namespace jrjc::rows

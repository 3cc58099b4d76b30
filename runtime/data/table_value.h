#pragma once

#include <istream>
#include <memory>
#include <string>

#include "runtime/data/bound_value.h"
#include "runtime/data/table_options.h"

namespace jrjc {

/// The numbers of a table as a matrix, or as a vector if it has one row or column. Titles, a header and row
/// names are left out.
std::shared_ptr<const BoundValue> read_table(std::istream& input, const std::string& origin,
                                             const TableOptions& options);

/// The numbers under `header`, which may be in another letter case. Throws InputError unless exactly one
/// column has that name.
std::shared_ptr<const BoundValue> read_column(std::istream& input, const std::string& origin,
                                              const std::string& header, const TableOptions& options);

}  // namespace jrjc

#pragma once

// `sparse_multiply` has the operands of `dense_multiply` and then a table of the left factor, which takes no
// adjoints. For the reverse sweep the table is of that factor's transpose.

#include <cstdint>
#include <span>
#include <vector>

#include "stdlib/native/dense.h"

namespace jrjc::native {

/// The table of a matrix whose element (i, j) has the bits `elements[i * row_stride + j * column_stride]`.
std::vector<std::int64_t> compress_rows(std::span<const std::int64_t> elements, Index rows, Index columns,
                                        Index row_stride, Index column_stride);

}  // namespace jrjc::native

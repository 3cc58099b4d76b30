#pragma once

#include <initializer_list>
#include <map>

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// No vector has more lanes than this, and its first iteration is a multiple of their number. So all its
/// lanes are in one panel of this many rows.
inline constexpr std::int64_t panel_rows = 32;

/// An integer as a constant plus multiples of values that are not sums or constant multiples themselves.
struct LinearForm {
  std::int64_t constant = 0;
  std::map<Value, std::int64_t> terms;
};

LinearForm linear_form(const Function& function, Value value);

/// Those of `buffers`, in order, in which different iterations touch different elements. Several loops of one
/// count are taken as one loop whose body is all of theirs.
std::vector<Value> disjoint_buffers(const Function& function, std::initializer_list<Value> loops,
                                    std::vector<Value> buffers);

/// Whether the iterations of a counted loop may run in any order, up to the rounding of sums and to which of
/// several failing checks is reported.
bool is_parallel(const Module& module, const Function& function, Value loop);

}  // namespace jrjc::ir

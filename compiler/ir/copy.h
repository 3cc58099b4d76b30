#pragma once

#include <unordered_map>
#include <unordered_set>

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// A copy of the instruction and all within it but `dropped`, in no block yet. `renamed` gets each copy, and
/// its entries replace operands.
Value copy_of(Function& function, Value value, const std::unordered_set<Value>& dropped,
              std::unordered_map<Value, Value>& renamed);

}  // namespace jrjc::ir

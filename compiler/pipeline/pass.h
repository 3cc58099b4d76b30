#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "compiler/ir/bound_data.h"

namespace jrjc::pipeline {

/// What a pass works on. There are no `data` before they are bound.
struct Subject {
  ir::Module& module;
  ir::Function& function;
  ir::BoundData* data = nullptr;
};

/// A rewriting of one function, followed by `steps`. Without a rewriting it is a group of those.
struct Pass {
  std::string_view name;
  /// Returns false if it is sure to have changed nothing. The steps are then not taken.
  std::function<bool(const Subject&)> rewrite;
  std::vector<const Pass*> steps;
  /// The code would be wrong, or could not be made, without it. The others only make it faster.
  bool is_required = false;
};

}  // namespace jrjc::pipeline

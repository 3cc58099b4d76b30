#pragma once

#include <unordered_map>

#include "compiler/ir/ir.h"

namespace jrjc::codegen {

/// Which loops run their iterations as the lanes of vectors. Within such a loop, inner loops stay loops.
struct VectorPlan {
  /// The number of lanes for each.
  std::unordered_map<ir::Value, unsigned> loops;
  /// A rough count of the cycles that the function takes.
  double cost = 0;
};

/// Picks, in each nest, the loops that give the least estimated cost. `width` is the doubles in a register.
VectorPlan plan_vectors(const ir::Module& module, const ir::Function& function, unsigned width);

}  // namespace jrjc::codegen

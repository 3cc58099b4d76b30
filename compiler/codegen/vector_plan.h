#pragma once

#include <set>
#include <unordered_map>

#include "compiler/ir/ir.h"

namespace jrjc::codegen {

/// What the host's vector instructions can do.
struct VectorUnit {
  /// The doubles in a register.
  unsigned width = 1;
  bool has_free_masks = false;
};

struct LoopPlan {
  /// The number of lanes: one, two or four registers.
  unsigned width;
  /// One copy of the body, under a mask, rather than one for whole vectors and another for the rest.
  bool is_masked;
};

/// Which loops run their iterations as the lanes of vectors. Within such a loop, inner loops stay loops.
struct VectorPlan {
  std::unordered_map<ir::Value, LoopPlan> loops;
  /// The transcendental functions that round as written and that one of the loops computes in vectors.
  std::set<ir::Op> polynomials;
  unsigned register_width = 1;
  /// Whether scalars too have functions of their own, in place of the C library's.
  bool inlines_exp = false;
  bool has_quick_logs = false;
  /// A rough count of the cycles that the function takes.
  double cost = 0;
};

/// Picks, in each nest, the loops that give the least estimated cost.
VectorPlan plan_vectors(const ir::Module& module, const ir::Function& function, VectorUnit unit);

}  // namespace jrjc::codegen

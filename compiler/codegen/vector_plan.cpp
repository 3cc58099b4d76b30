#include "compiler/codegen/vector_plan.h"

#include <cmath>

#include "compiler/codegen/lanes.h"
#include "compiler/ir/nest.h"

namespace jrjc::codegen {
namespace {

using ir::Op;
using ir::Value;

/// Rough cycles, for a scalar or a whole vector.
double operation_cost(Op op) {
  switch (op) {
    case Op::Exp:
    case Op::Expm1:
    case Op::Log:
    case Op::Log1p: return 16;
    case Op::NativeScalar:
    case Op::NativeRandom: return 50;
    case Op::NativeBlock:
    case Op::NativeAdjoint:
    case Op::Call: return 200;
    case Op::Accumulate:
    case Op::AddTarget: return 1.5;
    default: return ir::is_costly(op) ? 5 : 0.5;
  }
}

constexpr double reduction_cost = 4;

class Planner {
 public:
  Planner(const ir::Module& module, const ir::Function& function, unsigned width)
      : module_(module), function_(function), width_(width) {}

  /// The cost of the block with its best choices, which are added to `chosen`.
  double plan(const ir::Block& block, std::vector<Value>& chosen) const {
    double cost = 0;
    for (const Value value : block) {
      const ir::Instruction& instruction = function_[value];
      if (ir::is_loop(instruction.op)) {
        cost += plan_loop(value, chosen);
        continue;
      }
      cost += operation_cost(instruction.op);
      for (const ir::Block& inner : instruction.blocks) cost += 0.6 * plan(inner, chosen);
    }
    return cost;
  }

 private:
  double plan_loop(Value loop, std::vector<Value>& chosen) const {
    const std::size_t earlier = chosen.size();
    const auto count = static_cast<double>(ir::likely_count(function_, loop));
    const ir::Block& body = function_[loop].blocks[0];
    const double scalar = count * (1 + plan(body, chosen));
    if (function_[loop].op != Op::For || width_ == 1) return scalar;
    const Lanes lanes(module_, function_, loop);
    if (!lanes.is_possible()) return scalar;
    double once = 2;
    const double each = 1.5 + vector_cost(lanes, body, once);
    const double vector = std::ceil(count / width_) * each + once;
    if (vector >= scalar) return scalar;
    chosen.resize(earlier);
    chosen.push_back(loop);
    return vector;
  }

  /// `once` gathers what is paid for the whole loop rather than for each vector of iterations.
  double vector_cost(const Lanes& lanes, const ir::Block& block, double& once) const {
    double cost = 0;
    for (const Value value : block) {
      const ir::Instruction& instruction = function_[value];
      const Op op = instruction.op;
      const double repeats = op == Op::For ? static_cast<double>(ir::likely_count(function_, value)) : 1;
      for (const ir::Block& inner : instruction.blocks)
        cost += repeats * (1 + vector_cost(lanes, inner, once));
      const bool is_lanewise =
          (op == Op::NativeScalar || op == Op::Quotient || op == Op::Remainder) && !lanes.is_uniform(value);
      cost += op >= Op::Load && op <= Op::Accumulate ? access_cost(lanes, value, once)
                                                     : operation_cost(op) * (is_lanewise ? width_ : 1);
      if (op == Op::Allocate) {
        // Copies for each lane that outgrow the cache.
        constexpr std::int64_t most_elements = 4096;
        const std::int64_t size = function_.as_integer(instruction.operands[0]).value_or(0);
        if (size > most_elements) cost += static_cast<double>(size) * width_;
      }
    }
    return cost;
  }

  double access_cost(const Lanes& lanes, Value access, double& once) const {
    const ir::Instruction& instruction = function_[access];
    const auto step = lanes.step(instruction.operands[1]);
    const bool is_private = lanes.is_inside(instruction.operands[0]);
    const double scattered = (instruction.op == Op::Load    ? 1.2
                              : instruction.op == Op::Store ? 2
                                                            : 3) *
                             width_;
    if (is_private ? step != 0 : !step || std::abs(*step) > 1) return scattered;
    if (is_private || step != 0 || instruction.op != Op::Accumulate)
      return instruction.op == Op::Accumulate ? 1.5 : 0.75;
    const auto loops = lanes.sum_loops(access);
    if (!loops) return reduction_cost + 2;
    double sums = 1;
    for (const Value loop : *loops) sums *= static_cast<double>(ir::likely_count(function_, loop));
    once += sums * reduction_cost;
    return 1;
  }

  const ir::Module& module_;
  const ir::Function& function_;
  unsigned width_;
};

}  // namespace

VectorPlan plan_vectors(const ir::Module& module, const ir::Function& function, unsigned width) {
  std::vector<Value> chosen;
  VectorPlan plan{.cost = Planner(module, function, width).plan(function.body, chosen)};
  for (const Value loop : chosen) plan.loops[loop] = width;
  return plan;
}

}  // namespace jrjc::codegen

#include "compiler/codegen/vector_plan.h"

#include <algorithm>
#include <cmath>

#include "compiler/codegen/lanes.h"
#include "compiler/codegen/settings.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/nest.h"

namespace jrjc::codegen {
namespace {

using ir::Op;
using ir::Value;

double operation_cost(Op op) {
  switch (op) {
    case Op::Exp:
    case Op::Expm1:
    case Op::Sin:
    case Op::Cos:
    case Op::Log:
    case Op::Log1p:
    case Op::AddLog: return costs.transcendental;
    case Op::NativeScalar:
    case Op::NativeRandom: return costs.native_scalar;
    case Op::NativeBlock:
    case Op::NativeAdjoint:
    case Op::Call: return costs.call;
    case Op::Accumulate:
    case Op::AddTarget: return costs.accumulation;
    default: return ir::is_costly(op) ? costs.costly : costs.simple;
  }
}

/// The operations for which a vectorised loop would use polynomials, though they round as written.
std::set<Op> polynomials_in(const ir::Function& function, const ir::Block& block) {
  std::set<Op> found;
  ir::walk(function, block, [&](Value value) {
    const ir::Instruction& step = function[value];
    if (ir::is_transcendental(step.op) && !ir::is_relaxed(step)) found.insert(step.op);
  });
  return found;
}

std::size_t count_operations(const ir::Function& function, const ir::Block& block, bool (*is_counted)(Op)) {
  std::size_t count = 0;
  ir::walk(function, block, [&](Value value) { count += is_counted(function[value].op) ? 1 : 0; });
  return count;
}

bool is_function(Op op) { return ir::is_transcendental(op) || op == Op::AddLog; }

bool has_function(const ir::Function& function, const ir::Block& block) {
  return count_operations(function, block, is_function) > 0;
}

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
      for (const ir::Block& inner : instruction.blocks)
        cost += (is_fallback(inner) ? costs.fallback_share : costs.branch_share) * plan(inner, chosen);
    }
    return cost;
  }

 private:
  /// The library calls a native function in a branch for the arguments that its own code does not cover.
  [[nodiscard]] bool is_fallback(const ir::Block& branch) const {
    return std::ranges::any_of(branch, [&](Value value) { return function_[value].op == Op::NativeScalar; });
  }

  double plan_loop(Value loop, std::vector<Value>& chosen) const {
    const std::size_t earlier = chosen.size();
    const auto count = static_cast<double>(ir::likely_count(function_, loop));
    const ir::Block& body = function_[loop].blocks[0];
    const double scalar = count * (1 + plan(body, chosen));
    if (function_[loop].op != Op::For || width_ == 1) return scalar;
    // A function without parameters works on data. Its results are the C library's, as Stan's are.
    if (function_.parameters.empty() && !polynomials_in(function_, body).empty()) return scalar;
    const Lanes lanes(module_, function_, loop);
    if (!lanes.is_possible()) return scalar;
    double once = 2 + (has_function(function_, body) ? costs.vector_call : 0);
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
      for (const ir::Block& inner : instruction.blocks) {
        const double repeats = op == Op::For        ? static_cast<double>(ir::likely_count(function_, value))
                               : is_fallback(inner) ? costs.fallback_share
                                                    : 1;
        cost += repeats * (1 + vector_cost(lanes, inner, once));
      }
      const bool is_lanewise =
          (op == Op::NativeScalar || op == Op::Quotient || op == Op::Remainder) && !lanes.step(value);
      cost += op >= Op::Load && op <= Op::Accumulate ? access_cost(lanes, value, once)
                                                     : operation_cost(op) * (is_lanewise ? width_ : 1);
      if (op == Op::Allocate) {
        const std::int64_t size = function_.as_integer(instruction.operands[0]).value_or(0);
        if (size > vector_settings.most_private_elements) cost += static_cast<double>(size) * width_;
      }
    }
    return cost;
  }

  double access_cost(const Lanes& lanes, Value access, double& once) const {
    const ir::Instruction& instruction = function_[access];
    const auto step = lanes.step(instruction.operands[1]);
    const bool is_private = lanes.is_inside(instruction.operands[0]);
    const double scattered = (instruction.op == Op::Load    ? costs.scattered_load
                              : instruction.op == Op::Store ? costs.scattered_store
                                                            : costs.scattered_accumulation) *
                             width_;
    if (is_private ? step != 0 : !step || std::abs(*step) > 1) return scattered;
    if (is_private || step != 0 || instruction.op != Op::Accumulate)
      return instruction.op == Op::Accumulate ? costs.accumulation : costs.adjacent_access;
    const auto loops = lanes.sum_loops(access);
    if (!loops) return costs.reduction + 2;
    double sums = 1;
    for (const Value loop : *loops) sums *= static_cast<double>(ir::likely_count(function_, loop));
    once += sums * costs.reduction;
    return 1;
  }

  const ir::Module& module_;
  const ir::Function& function_;
  unsigned width_;
};

/// What matters to the choice of a loop's width.
struct BodyShape {
  /// In instructions of the generated code.
  std::size_t size = 0;
  /// Of the inner loops with no function within them. In strips, the others are outside the loops over
  /// vectors.
  bool has_inner_loop = false;
  bool has_recurrence = false;
  std::size_t most_inner_sums = 0;
  bool has_sums = false;
  bool dislikes_masks = false;
};

/// The elements of the lanes' own buffers to which every iteration of an inner loop adds.
std::size_t count_sums(const ir::Function& function, const Lanes& lanes, Value inner) {
  std::set<std::pair<Value, Value>> sums;
  for (const Value value : function[inner].blocks[0]) {
    const ir::Instruction& step = function[value];
    if (step.op == Op::Accumulate && lanes.is_inside(step.operands[0]) &&
        function.is_constant(step.operands[1]))
      sums.emplace(step.operands[0], step.operands[1]);
  }
  return sums.size();
}

BodyShape shape_of(const ir::Module& module, const ir::Function& function, Value loop, VectorUnit unit) {
  const Lanes lanes(module, function, loop);
  BodyShape shape;
  ir::walk(function, function[loop].blocks[0], [&](Value value) {
    const ir::Instruction& step = function[value];
    const bool is_access = step.op >= Op::Load && step.op <= Op::Accumulate;
    const bool is_scattered = is_access && std::abs(lanes.step(step.operands[1]).value_or(2)) > 1;
    shape.size += is_scattered || step.op == Op::NativeScalar ? 4 * unit.width : 1;
    shape.has_sums |=
        step.op == Op::AddTarget || (step.op == Op::Accumulate && lanes.is_uniform(step.operands[1]));
    shape.dislikes_masks |= is_scattered || (!unit.has_free_masks && is_access && step.op != Op::Load &&
                                             !lanes.is_uniform(step.operands[1]));
    if (step.op != Op::For) return;
    if (has_function(function, step.blocks[0])) return;
    shape.has_inner_loop = true;
    if (ir::is_parallel(module, function, value)) {
      shape.most_inner_sums = std::max(shape.most_inner_sums, count_sums(function, lanes, value));
    } else {
      shape.has_recurrence = true;
    }
  });
  return shape;
}

/// Spreads the lanes over more registers where the CPU would otherwise wait for results: in the sums of inner
/// loops, and in those of a short body. Code grows with the registers, and so does compile time.
std::int64_t choose_registers(const ir::Function& function, Value loop, const BodyShape& shape,
                              std::int64_t width) {
  const bool has_functions = has_function(function, function[loop].blocks[0]);
  std::int64_t registers = 1;
  if (shape.has_inner_loop && shape.size <= 2 * vector_settings.small_body) {
    const std::size_t sums = shape.has_recurrence ? 0 : shape.most_inner_sums;
    registers = sums <= vector_settings.most_wide_sums      ? 4
                : sums <= vector_settings.most_doubled_sums ? 2
                                                            : 1;
  } else if ((shape.has_sums && !has_functions && shape.size <= vector_settings.small_body / 4) ||
             (shape.has_recurrence && shape.size <= vector_settings.largest_doubled_body)) {
    registers = 2;
  }
  const std::int64_t count = ir::likely_count(function, loop);
  const bool is_known = function.is_constant(function[loop].operands[0]);
  // Two registers may take the whole of a short loop, which is then no loop at all.
  if (is_known && count > width && count <= 2 * width && shape.size <= vector_settings.small_body) return 2;
  while (registers > 1 && count < 2 * registers * width) registers /= 2;
  return registers;
}

LoopPlan plan_lanes(const ir::Module& module, const ir::Function& function, Value loop, VectorUnit unit) {
  const BodyShape shape = shape_of(module, function, loop, unit);
  // Even where masks cost little, they are much of a small body.
  const bool is_worth_a_copy = !unit.has_free_masks ? shape.size <= vector_settings.large_body
                                                    : shape.size <= vector_settings.small_body &&
                                                          function.is_constant(function[loop].operands[0]);
  return {.width = static_cast<unsigned>(choose_registers(function, loop, shape, unit.width)) * unit.width,
          .is_masked =
              shape.size > 2 * vector_settings.large_body || (!shape.dislikes_masks && !is_worth_a_copy)};
}

}  // namespace

VectorPlan plan_vectors(const ir::Module& module, const ir::Function& function, VectorUnit unit) {
  std::vector<Value> chosen;
  // A function without parameters works on data, as the C library does.
  const bool has_parameters = !function.parameters.empty();
  const std::size_t exponentials =
      count_operations(function, function.body, [](Op op) { return op == Op::Exp; });
  VectorPlan plan{.register_width = unit.width,
                  .inlines_exp = has_parameters && exponentials <= vector_settings.most_inline_exponentials,
                  .has_quick_logs = has_parameters,
                  .cost = Planner(module, function, unit.width).plan(function.body, chosen)};
  for (const Value loop : chosen) {
    plan.loops[loop] = plan_lanes(module, function, loop, unit);
    plan.polynomials.merge(polynomials_in(function, function[loop].blocks[0]));
  }
  return plan;
}

}  // namespace jrjc::codegen

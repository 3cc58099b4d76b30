#include "compiler/passes/known_globals.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "compiler/ir/effects.h"

namespace jrjc::passes {

namespace {

bool is_finite(std::int64_t bits) { return std::isfinite(std::bit_cast<double>(bits)); }

void note_integers(ir::Global& global, std::span<const std::int64_t> elements) {
  const auto [low, high] = std::ranges::minmax(elements);
  global.range = {low, high};
  const std::int64_t step =
      elements.size() > 1 && elements[1] > low && high <= ir::max_elements && low >= -ir::max_elements
          ? elements[1] - low
          : 0;
  for (std::size_t index = 0; index < elements.size(); ++index) {
    if (elements[index] != low + step * static_cast<std::int64_t>(index)) return;
  }
  global.step = step;
}

}  // namespace

void note_bound_globals(ir::Module& module, const ir::Function& function, const ir::BoundData& data) {
  std::unordered_set<std::size_t> seen;
  ir::walk(function, function.body, [&](ir::Value value) {
    const ir::Instruction& read = function[value];
    if (read.op != ir::Op::Import && read.op != ir::Op::Global) return;
    const std::size_t index = ir::entry(read);
    ir::Global& global = module.globals[index];
    if (global.stage != ir::Stage::Data || global.is_finite || global.constant || !seen.insert(index).second)
      return;
    const std::int64_t scalar = data.globals()[index].length;
    const std::span<const std::int64_t> elements = data.elements(index);
    if (read.kind == ir::Kind::Int) global.constant = scalar;
    if (read.kind == ir::Kind::Real) global.is_finite = is_finite(scalar);
    if (read.kind == ir::Kind::RealBuffer) global.is_finite = std::ranges::all_of(elements, is_finite);
    // Such as the design of a varying intercept.
    if (constexpr auto one = std::bit_cast<std::int64_t>(1.0);
        read.kind == ir::Kind::RealBuffer &&
        std::ranges::all_of(elements, [](std::int64_t bits) { return bits == one; }))
      global.constant = one;
    if (read.kind == ir::Kind::IntBuffer && !elements.empty()) note_integers(global, elements);
  });
}

void note_constant_globals(ir::Module& module, const ir::Function& function) {
  std::unordered_map<ir::Value, std::size_t> exported;
  for (const ir::Value value : function.body) {
    const ir::Instruction& instruction = function[value];
    if (instruction.op != ir::Op::Export) continue;
    const ir::Value scalar = instruction.operands[0];
    ir::Global& global = module.globals[ir::entry(instruction)];
    global.range = function[scalar].range;
    if (function.is_constant(scalar)) global.constant = function[scalar].payload;
    if (const auto [first, is_new] = exported.try_emplace(scalar, ir::entry(instruction)); !is_new)
      global.same_as = first->second;
  }
}

}  // namespace jrjc::passes

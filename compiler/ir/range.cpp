#include "compiler/ir/range.h"

#include <algorithm>

namespace jrjc::ir {
namespace {

using Wide = __int128;

Range hull(std::initializer_list<Wide> corners) {
  const auto [low, high] = std::minmax(corners);
  if (low < Range().low || high > Range().high) return {};
  return {static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
}

/// A value as `base + offset`.
std::pair<Value, std::int64_t> split_offset(const Function& function, Value value) {
  const Instruction& sum = function[value];
  if (sum.op == Op::Add) {
    const auto offset = function.as_integer(sum.operands[1]);
    const Range base = function[sum.operands[0]].range;
    if (offset && hull({Wide{base.low} + *offset, Wide{base.high} + *offset}).low != Range().low) {
      return {sum.operands[0], *offset};
    }
  }
  return {value, 0};
}

}  // namespace

Range range_of(const Module& module, const Function& function, const Instruction& instruction) {
  if (instruction.op == Op::Import) return module.globals[entry(instruction)].range;
  if (instruction.op == Op::Load) {
    const Instruction& buffer = function[instruction.operands[0]];
    return buffer.op == Op::Global ? module.globals[entry(buffer)].range : Range{};
  }
  const std::size_t count = instruction.operands.size();
  if (count == 0) return {};
  const Range a = function[instruction.operands[count > 1 ? count - 2 : 0]].range;
  const Range b = function[instruction.operands.back()].range;
  switch (instruction.op) {
    case Op::Add: return hull({Wide{a.low} + b.low, Wide{a.high} + b.high});
    case Op::Subtract: return hull({Wide{a.low} - b.high, Wide{a.high} - b.low});
    case Op::Negate: return hull({-Wide{a.low}, -Wide{a.high}});
    case Op::Multiply:
      return hull({Wide{a.low} * b.low, Wide{a.low} * b.high, Wide{a.high} * b.low, Wide{a.high} * b.high});
    case Op::Quotient: return a.low >= 0 && b.low > 0 ? Range{a.low / b.high, a.high / b.low} : Range{};
    case Op::Remainder: return a.low >= 0 && b.low > 0 ? Range{0, std::min(a.high, b.high - 1)} : Range{};
    case Op::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::Select: return {std::min(a.low, b.low), std::max(a.high, b.high)};
    default: return {};
  }
}

bool is_in_range(const Function& function, Value index, Value size) {
  const Range range = function[index].range;
  if (range.low < 0) return false;
  if (range.high < function[size].range.low) return true;
  // The index of a loop of `n + a` iterations, plus `b`, is below `n + c` if `a + b <= c`.
  const auto [loop, shift] = split_offset(function, index);
  if (function[loop].op != Op::For) return false;
  const auto [count, count_offset] = split_offset(function, function[loop].operands[0]);
  const auto [limit, limit_offset] = split_offset(function, size);
  return count == limit && Wide{count_offset} + shift <= limit_offset;
}

bool is_in_bounds(const Function& function, const Instruction& access) {
  const Value size = function.size_of(access.operands[0]);
  return size != none && is_in_range(function, access.operands[1], size);
}

}  // namespace jrjc::ir

#include "compiler/ir/dependence.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>
#include <unordered_set>

#include "compiler/ir/effects.h"

namespace jrjc::ir {
namespace {

/// Larger coefficients are not looked into, so that the arithmetic here cannot overflow.
constexpr std::int64_t largest_factor = std::int64_t{1} << 31;
constexpr int deepest_sum = 12;

void add_terms(const Function& function, Value value, std::int64_t factor, int depth, LinearForm& form) {
  const Instruction& instruction = function[value];
  const auto small = [&](Value operand) {
    const auto known = function.as_integer(operand);
    return known && *known > -largest_factor && *known < largest_factor &&
           std::abs(*known * factor) < largest_factor;
  };
  if (small(value)) {
    form.constant += factor * instruction.payload;
  } else if (depth < deepest_sum && (instruction.op == Op::Add || instruction.op == Op::Subtract)) {
    add_terms(function, instruction.operands[0], factor, depth + 1, form);
    add_terms(function, instruction.operands[1], instruction.op == Op::Add ? factor : -factor, depth + 1,
              form);
  } else if (depth < deepest_sum && instruction.op == Op::Multiply && small(instruction.operands[1])) {
    add_terms(function, instruction.operands[0], factor * function[instruction.operands[1]].payload,
              depth + 1, form);
  } else if ((form.terms[value] += factor) == 0) {
    form.terms.erase(value);
  }
}

/// The indices at which loops access one buffer: `stride * iteration + base + rest`, where `base` is the same
/// in every iteration and `rest` varies among the accesses and within an iteration.
class Footprint {
 public:
  explicit Footprint(const Function& function) : function_(function) {}

  /// Returns false if the index does not have that form.
  bool add(Value loop, const std::unordered_set<Value>& inside, Value index) {
    LinearForm form = linear_form(function_, index);
    const std::int64_t stride = form.terms[loop];
    form.terms.erase(loop);
    __int128 low = form.constant;
    __int128 high = form.constant;
    std::erase_if(form.terms, [&](const auto& term) {
      if (!inside.contains(term.first)) return false;
      const Range range = function_[term.first].range;
      const __int128 factor = term.second;
      low += std::min(factor * range.low, factor * range.high);
      high += std::max(factor * range.low, factor * range.high);
      period_ = std::gcd(period_, term.second);
      has_inner_terms_ = true;
      return true;
    });
    if (stride_ == 0) {
      stride_ = stride;
      base_ = form;
      low_ = low;
      high_ = high;
    }
    period_ = std::gcd(period_, form.constant - base_.constant);
    offsets_.insert(form.constant);
    low_ = std::min(low_, low);
    high_ = std::max(high_, high);
    return stride != 0 && stride == stride_ && form.terms == base_.terms;
  }

  /// Either an iteration's accesses fit within one stride, as in a column of a matrix, or they are further
  /// apart than all the iterations reach, as in a row.
  [[nodiscard]] bool is_disjoint(Value loop) const {
    const __int128 step = std::abs(stride_);
    const __int128 reach = step * function_[loop].range.high;
    const auto are_close = [&](std::int64_t first, std::int64_t second) { return second - first <= reach; };
    return high_ - low_ < step || reach < period_ ||
           (!has_inner_terms_ && std::ranges::adjacent_find(offsets_, are_close) == offsets_.end());
  }

 private:
  const Function& function_;
  std::int64_t stride_ = 0;
  LinearForm base_;
  __int128 low_ = 0;
  __int128 high_ = 0;
  /// Divides every difference between two values of `rest`.
  std::int64_t period_ = 0;
  /// The constants within `rest`, and whether it has more than those.
  std::set<std::int64_t> offsets_;
  bool has_inner_terms_ = false;
};

}  // namespace

LinearForm linear_form(const Function& function, Value value) {
  LinearForm form;
  add_terms(function, value, 1, 0, form);
  return form;
}

std::vector<Value> disjoint_buffers(const Function& function, std::initializer_list<Value> loops,
                                    std::vector<Value> buffers) {
  if (buffers.empty()) return buffers;
  // A buffer leaves at its first irregular access.
  std::unordered_map<Value, Footprint> footprints;
  for (const Value buffer : buffers) footprints.try_emplace(buffer, function);
  for (const Value loop : loops) {
    std::unordered_set<Value> inside;
    walk(function, function[loop].blocks[0], [&](Value value) {
      const Instruction& access = function[value];
      if (access.kind == Kind::Int) inside.insert(value);
      for (const Value operand : access.operands) {
        const auto found = is_buffer(function[operand].kind) ? footprints.find(operand) : footprints.end();
        if (found == footprints.end()) continue;
        if (access.op < Op::Load || access.op > Op::Accumulate ||
            !found->second.add(loop, inside, access.operands[1]))
          footprints.erase(found);
      }
    });
  }
  std::erase_if(buffers, [&](Value buffer) {
    const auto found = footprints.find(buffer);
    return found == footprints.end() || !found->second.is_disjoint(*loops.begin());
  });
  return buffers;
}

bool is_parallel(const Module& module, const Function& function, Value loop) {
  const Effects effects = effects_of(module, function, loop);
  std::vector<Value> changed;
  for (const auto& [buffer, use] : effects.uses) {
    if (in_conflict(use, use)) changed.push_back(buffer);
  }
  return !effects.ordered && disjoint_buffers(function, {loop}, changed) == changed;
}

}  // namespace jrjc::ir

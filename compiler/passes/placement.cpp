#include "compiler/passes/placement.h"

#include <algorithm>
#include <utility>

namespace jrjc::passes {

using ir::Value;

PlacingBuilder::PlacingBuilder(ir::Module& module, ir::Function& function)
    : Builder(module, function, function.body), scopes_{{&function.body, ir::none, false, 0, 0}} {}

void PlacingBuilder::set_home(Value value, std::size_t depth) {
  if (homes_.size() <= value) homes_.resize(2 * static_cast<std::size_t>(value));
  homes_[value] = {depth, scopes_[depth].serial};
}

void PlacingBuilder::append(Value value) {
  Builder::append(value);
  set_home(value, scopes_.size() - 1);
}

ir::Block PlacingBuilder::scope(Value owner, bool is_loop, const std::function<void()>& body) {
  return nested([&] {
    scopes_.push_back({&block(), owner, is_loop, scopes_.back().loops + (is_loop ? 1 : 0), ++serials_});
    if (is_loop && owner != ir::none) set_home(owner, scopes_.size() - 1);
    body();
    scopes_.pop_back();
  });
}

std::size_t PlacingBuilder::depth_for(const ir::Instruction& instruction) const {
  std::size_t depth = 0;
  for (const Value operand : instruction.operands) depth = std::max(depth, home_of(operand).depth);
  if (instruction.op == ir::Op::NativeScalar) {
    // A native call may be slow, so it leaves a branch only to be made once in all, and only if the branch
    // could not leave with it.
    for (std::size_t inner = scopes_.size() - 1; inner > depth; --inner) {
      const Scope& branch = scopes_[inner];
      if (!branch.is_loop && (scopes_[depth].loops > 0 || scopes_[home_of(branch.owner).depth].loops == 0))
        depth = inner;
    }
  }
  while (depth + 1 < scopes_.size() && !scopes_[depth + 1].is_loop) ++depth;
  return depth;
}

void PlacingBuilder::remember(Made entry) {
  if (2 * made_count_ >= made_.size()) {
    made_count_ = 0;
    for (const Made old : std::exchange(made_, std::vector<Made>(4 * made_.size()))) {
      if (old.value != ir::none) remember(old);
    }
  }
  std::size_t slot = entry.hash;
  while (made_[slot &= made_.size() - 1].value != ir::none) ++slot;
  made_[slot] = entry;
  ++made_count_;
}

Value PlacingBuilder::place(ir::Instruction instruction) {
  // What is computed as written serves for its relaxed form too.
  const bool takes_any_rounding = ir::is_relaxed(instruction);
  std::size_t hash =
      static_cast<std::size_t>(instruction.op) + (takes_any_rounding ? 0 : 64 * ir::entry(instruction));
  for (const Value operand : instruction.operands) hash = hash * 0x9E3779B97F4A7C15 + operand;
  const auto key = static_cast<std::uint32_t>(hash * 0x9E3779B97F4A7C15 >> 32);
  Made* stale = nullptr;
  for (std::size_t slot = key; made_[slot &= made_.size() - 1].value != ir::none; ++slot) {
    Made& other = made_[slot];
    if (other.hash != key) continue;
    const ir::Instruction& made = function[other.value];
    if (!is_open(home_of(other.value))) {
      stale = &other;
    } else if (made.op == instruction.op && (made.payload == instruction.payload || takes_any_rounding) &&
               made.operands == instruction.operands) {
      return other.value;
    }
  }
  const std::size_t depth = depth_for(instruction);
  const Value value = function.add(std::move(instruction));
  scopes_[depth].block->push_back(value);
  set_home(value, depth);
  if (stale != nullptr) {
    stale->value = value;
  } else {
    remember({key, value});
  }
  return value;
}

std::optional<bool> PlacingBuilder::known_truth(Value condition) const {
  if (const auto constant = function.as_integer(condition)) return *constant != 0;
  if (function[condition].op == ir::Op::Not) {
    const auto opposite = known_truth(function[condition].operands[0]);
    return opposite ? std::optional(!*opposite) : std::nullopt;
  }
  const auto found = assumed_.find(condition);
  if (found == assumed_.end() || !is_open(found->second.second)) return std::nullopt;
  return found->second.first;
}

void PlacingBuilder::assume(Value condition, bool truth) {
  if (known_truth(condition)) return;
  if (function[condition].op == ir::Op::Not) return assume(function[condition].operands[0], !truth);
  assumed_[condition] = {truth, {scopes_.size() - 1, scopes_.back().serial}};
}

}  // namespace jrjc::passes

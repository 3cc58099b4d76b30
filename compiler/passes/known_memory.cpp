#include "compiler/passes/known_memory.h"

#include <algorithm>

namespace jrjc::passes {

using ir::Value;

bool KnownMemory::may_alias(Value a, Value b) const {
  const ir::Range first = function_[a].range;
  const ir::Range second = function_[b].range;
  if (first.high < second.low || second.high < first.low) return false;
  const auto base = [&](Value value) {
    const ir::Instruction& sum = function_[value];
    return sum.op == ir::Op::Add && function_.is_constant(sum.operands[1]) ? sum.operands[0] : value;
  };
  return a == b || base(a) != base(b);
}

Value KnownMemory::find(const Contents& contents, Value index) const {
  Value found = contents.rest;
  for (const auto& [other, value] : contents.entries) {
    if (other == index) return value;
    if (found != ir::none && may_alias(other, index)) found = ir::none;
  }
  return found;
}

Value KnownMemory::find(Value buffer, Value index) const {
  const auto contents = contents_.find(buffer);
  return contents == contents_.end() ? ir::none : find(contents->second, index);
}

KnownMemory::Contents& KnownMemory::edit(Value buffer) {
  Contents& contents = contents_[buffer];
  saved_.back().try_emplace(buffer, contents);
  // A bound on the entries keeps the walk linear.
  constexpr std::size_t most_entries = 128;
  if (contents.entries.size() >= most_entries) contents = {};
  return contents;
}

void KnownMemory::note_load(Value buffer, Value index, Value value) {
  Contents& contents = edit(buffer);
  std::erase_if(contents.entries, [&](const auto& entry) { return entry.first == index; });
  contents.entries.emplace_back(index, value);
}

void KnownMemory::note_store(Value buffer, Value index, Value value) {
  for (auto& [other, known] : edit(buffer).entries) {
    if (may_alias(other, index)) known = ir::none;
  }
  note_load(buffer, index, value);
}

void KnownMemory::note_fill(Value buffer, Value value) { edit(buffer) = {.rest = value}; }

KnownMemory::Changes KnownMemory::leave_block() {
  Changes changes = std::move(saved_.back());
  saved_.pop_back();
  for (auto& [buffer, contents] : changes) std::swap(contents, contents_[buffer]);
  return changes;
}

void KnownMemory::join(const Changes& first, const Changes& second) {
  Changes all = first;
  all.insert(second.begin(), second.end());
  for (const auto& [buffer, unused] : all) {
    const Contents& a = first.contains(buffer) ? first.at(buffer) : contents_[buffer];
    const Contents& b = second.contains(buffer) ? second.at(buffer) : contents_[buffer];
    // A value that both branches know was not made in either.
    Contents joined{.rest = a.rest == b.rest ? a.rest : ir::none};
    for (const Contents* side : {&a, &b}) {
      for (const auto& [index, value] : side->entries) {
        const bool agree = find(a, index) == find(b, index);
        const bool is_listed =
            std::ranges::count(joined.entries, index, &std::pair<Value, Value>::first) != 0;
        if (!is_listed && (agree || joined.rest != ir::none))
          joined.entries.emplace_back(index, agree ? value : ir::none);
      }
    }
    edit(buffer) = std::move(joined);
  }
}

}  // namespace jrjc::passes

#include "compiler/passes/dead_fills.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include <span>
#include "compiler/ir/dependence.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/range.h"

namespace jrjc::passes {
namespace {

using ir::Op;
using ir::Value;

/// The elements from `begin` up to `end`, repeated.
struct Pattern {
  /// Strides and counts, the longest stride first.
  std::vector<std::pair<std::int64_t, std::int64_t>> repeats;
  std::int64_t begin = 0;
  std::int64_t end = 0;

  auto operator<=>(const Pattern&) const = default;
};

/// What the store is sure to have written once the instruction around it that is directly within `outer` has
/// run.
std::optional<Pattern> pattern_of(const ir::Function& function, const ir::Layout& layout, Value store,
                                  Value outer) {
  if (!ir::is_in_bounds(function, function[store])) return std::nullopt;
  ir::LinearForm form = ir::linear_form(function, function[store].operands[1]);
  Pattern pattern{.begin = form.constant};
  for (Value loop = layout.parent[store]; loop != outer; loop = layout.parent[loop]) {
    const std::int64_t count = function.as_integer(function[loop].operands[0]).value_or(0);
    if (function[loop].op != Op::For || count < 1) return std::nullopt;
    const std::int64_t stride = form.terms[loop];
    form.terms.erase(loop);
    if (stride < 0) pattern.begin += stride * (count - 1);
    pattern.repeats.emplace_back(std::abs(stride), count);
  }
  if (!form.terms.empty()) return std::nullopt;
  std::ranges::sort(pattern.repeats, std::greater());
  pattern.end = pattern.begin + 1;
  return pattern;
}

bool cover(std::vector<Pattern> patterns, std::int64_t size) {
  for (std::size_t before = 0; patterns.size() != before;) {
    before = patterns.size();
    for (auto& [repeats, begin, end] : patterns) {
      for (; !repeats.empty() && repeats.back().first <= end - begin; repeats.pop_back())
        end += repeats.back().first * (repeats.back().second - 1);
      if (begin == 0 && end >= size) return true;
    }
    std::ranges::sort(patterns);
    std::vector<Pattern> joined;
    for (Pattern& pattern : patterns) {
      if (!joined.empty() && joined.back().repeats == pattern.repeats && pattern.begin <= joined.back().end) {
        joined.back().end = std::max(joined.back().end, pattern.end);
      } else {
        joined.push_back(std::move(pattern));
      }
    }
    patterns = std::move(joined);
  }
  return false;
}

/// `later` are the instructions after the fill that use its buffer.
bool is_dead(const ir::Function& function, const ir::Layout& layout, Value fill,
             std::span<const Value> later) {
  const Value size = function.size_of(function[fill].operands[0]);
  if (size == ir::none || !function.is_constant(size)) return false;
  const Value outer = layout.parent[fill];
  const auto sibling = [&](Value user) {
    const Value found =
        outer == ir::none || layout.is_within(user, outer) ? layout.ancestor_below(user, outer) : ir::none;
    return layout.side[found] == layout.side[fill] ? found : ir::none;
  };
  const auto reader = std::ranges::find_if(
      later, [&](Value user) { return function[user].op != Op::Store || sibling(user) == ir::none; });
  std::vector<Pattern> patterns;
  for (auto store = later.begin(); store != reader; ++store) {
    if (reader != later.end() && sibling(*store) == sibling(*reader)) break;
    if (auto pattern = pattern_of(function, layout, *store, outer)) patterns.push_back(*std::move(pattern));
  }
  return cover(std::move(patterns), function[size].payload);
}

}  // namespace

void remove_dead_fills(const ir::Module& module, ir::Function& function) {
  const ir::Layout layout(module, function);
  std::unordered_set<Value> dead;
  for (const auto& [buffer, users] : ir::users_of_buffers(module, function)) {
    for (auto user = users.begin(); user != users.end(); ++user) {
      if (function[*user].op == Op::Fill && is_dead(function, layout, *user, {user + 1, users.end()}))
        dead.insert(*user);
    }
  }
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    std::erase_if(block, [&](Value value) { return dead.contains(value); });
  });
}

}  // namespace jrjc::passes

#include "compiler/passes/first_additions.h"

#include <algorithm>
#include <span>

#include "compiler/ir/dependence.h"
#include "compiler/ir/nest.h"
#include "compiler/ir/range.h"

namespace jrjc::passes {
namespace {

using ir::Op;
using ir::Value;

/// More runs than this are better cleared at once.
constexpr std::size_t most_gaps = 6;
/// Bounds the time for a buffer that a long program uses throughout.
constexpr std::size_t most_users = 256;

bool overlap(const ir::Range& a, const ir::Range& b) { return a.low <= b.high && b.low <= a.high; }

class FirstAdditions {
 public:
  FirstAdditions(ir::Module& module, ir::Function& function)
      : module_(module), function_(function), layout_(module, function) {}

  void run() {
    for (const auto& [buffer, users] : ir::users_of_buffers(module_, function_)) {
      const Value size = function_.size_of(buffer);
      const ir::Instruction& first = function_[users.front()];
      if (first.op == Op::Fill && function_.as_real(first.operands[1]) == 0 && size != ir::none &&
          function_.is_constant(size))
        rewrite(users.front(), std::span(users).subspan(1), function_[size].payload);
    }
    insertions_.apply(function_, function_.body);
    ir::walk_blocks(function_, function_.body, [&](ir::Block& block) {
      std::erase_if(block, [&](Value value) { return std::ranges::count(dead_, value) > 0; });
    });
  }

 private:
  [[nodiscard]] ir::Range reach(Value user) const {
    const ir::Instruction& step = function_[user];
    return step.op >= Op::Load && step.op <= Op::Accumulate ? function_[step.operands[1]].range : ir::Range();
  }

  /// Whether it is sure to write each element in its reach, once, after `fill`.
  [[nodiscard]] bool writes_run(Value user, Value fill) const {
    const ir::Instruction& step = function_[user];
    if ((step.op != Op::Store && step.op != Op::Accumulate) || !ir::is_in_bounds(function_, step))
      return false;
    ir::LinearForm form = ir::linear_form(function_, step.operands[1]);
    // Each loop's stride and count.
    std::vector<std::pair<std::int64_t, std::int64_t>> loops;
    for (; layout_.parent[user] != layout_.parent[fill]; user = layout_.parent[user]) {
      const Value loop = layout_.parent[user];
      if (loop == ir::none || function_[loop].op != Op::For) return false;
      loops.emplace_back(form.terms[loop], function_.as_integer(function_[loop].operands[0]).value_or(0));
      form.terms.erase(loop);
    }
    std::ranges::sort(loops);
    std::int64_t length = 1;
    for (const auto& [stride, count] : loops) {
      if (stride != length || count < 1) return false;
      length *= count;
    }
    const ir::Range elements = function_[step.operands[1]].range;
    return form.terms.empty() && layout_.side[user] == layout_.side[fill] && elements.low == form.constant &&
           elements.high == form.constant + length - 1;
  }

  /// Whether no other access can reach one of its elements before it does.
  [[nodiscard]] bool comes_first(std::span<const Value> users, std::size_t position, Value fill) const {
    const Value user = users[position];
    const Value outermost = layout_.ancestor_below(user, layout_.parent[fill]);
    for (std::size_t other = 0; other < users.size(); ++other) {
      if (other == position || !overlap(reach(user), reach(users[other]))) continue;
      if (other < position) return false;
      if (!layout_.is_within(users[other], outermost)) break;
      if (function_[users[other]].operands[1] != function_[user].operands[1]) return false;
    }
    return true;
  }

  /// Makes it a store, unless that would hide that a loop's iterations are independent.
  bool make_store(Value user, Value fill) {
    if (function_[user].op == Op::Store) return true;
    const Value buffer = function_[user].operands[0];
    for (Value loop = layout_.parent[user]; loop != layout_.parent[fill]; loop = layout_.parent[loop]) {
      if (ir::disjoint_buffers(function_, {loop}, {buffer}).empty()) return false;
    }
    function_[user].op = Op::Store;
    return true;
  }

  void rewrite(Value fill, std::span<const Value> users, std::int64_t size) {
    std::map<std::int64_t, std::int64_t> runs = {{size, size}};
    for (std::size_t position = 0; position < std::min(users.size(), most_users); ++position) {
      const Value user = users[position];
      if (writes_run(user, fill) && comes_first(users, position, fill) && make_store(user, fill))
        runs[reach(user).low] = reach(user).high + 1;
    }
    std::vector<std::pair<std::int64_t, std::int64_t>> gaps;
    std::int64_t done = 0;
    for (const auto& [begin, end] : runs) {
      if (begin > done) gaps.emplace_back(done, begin - done);
      done = end;
    }
    if (runs.size() == 1 || gaps.size() > most_gaps) return;
    dead_.push_back(fill);
    ir::Builder b(module_, function_, insertions_.before(fill));
    for (const auto& [begin, length] : gaps) {
      b.loop(b.integer(length), [&](Value offset) {
        b.store(function_[fill].operands[0], b.add(offset, b.integer(begin)), b.real(0));
      });
    }
  }

  ir::Module& module_;
  ir::Function& function_;
  const ir::Layout layout_;
  ir::Insertions insertions_;
  std::vector<Value> dead_;
};

}  // namespace

void store_first_additions(ir::Module& module, ir::Function& function) {
  FirstAdditions(module, function).run();
}

}  // namespace jrjc::passes

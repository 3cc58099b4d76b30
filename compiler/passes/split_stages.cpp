#include "compiler/passes/split_stages.h"

#include <algorithm>
#include <set>

#include "compiler/ir/dependence.h"
#include "compiler/ir/nest.h"
#include "compiler/passes/settings.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Kind;
using ir::Op;
using ir::Value;

/// The early function starts as a copy of the late one, so a value means the same in both.
class Splitter {
 public:
  Splitter(ir::Module& module, ir::Function& function, const std::vector<ir::Stage>& stages, ir::Stage stage)
      : module_(module),
        late_(function),
        original_(function),
        early_(function),
        stages_(stages),
        stage_(stage),
        layout_(module, original_),
        nests_(module, original_, layout_),
        stays_(function.size()),
        costs_(function.size(), -1) {}

  ir::Function run() {
    ir::walk(original_, original_.body, [&](Value value) {
      ir::for_each_use(module_, original_, original_[value], [&](Value buffer, unsigned use) {
        if ((use & ir::Changes) != 0) writers_[buffer].push_back(value);
      });
    });
    ir::walk(original_, original_.body, [&](Value value) {
      const Instruction& instruction = original_[value];
      const bool is_constant_term = instruction.op == Op::AddTarget &&
                                    original_.is_constant(instruction.operands[0]) &&
                                    layout_.parent[value] == ir::none;
      if (!is_early(value) || is_constant_term) keep(value);
      if (instruction.op == Op::Export || instruction.op == Op::DefineGlobal) {
        module_.globals[ir::entry(instruction)].stage = stages_[value];
      }
    });
    while (!pending_.empty()) {
      const Value value = pending_.back();
      pending_.pop_back();
      supply_operands(value);
    }
    finish_late();
    finish_early();
    return std::move(early_);
  }

 private:
  [[nodiscard]] bool is_early(Value value) const { return stages_[value] <= stage_; }

  /// Leaves the instruction in the late function.
  void keep(Value value) {
    for (; value != ir::none && !stays_[value]; value = layout_.parent[value]) {
      stays_[value] = true;
      pending_.push_back(value);
    }
  }

  void supply_operands(Value user) {
    for (std::size_t position = 0; position < original_[user].operands.size(); ++position) {
      const Value operand = original_[user].operands[position];
      const Instruction& source = original_[operand];
      if (!is_early(operand) || layout_.position[operand] == 0) continue;
      Value supplied = operand;
      if (source.op == Op::For || source.op == Op::Import || source.op == Op::Global) {
        keep(operand);
      } else if (!ir::is_buffer(source.kind)) {
        supplied = supply_scalar(operand);
      } else if (is_final(operand, user)) {
        supplied = supply_buffer(operand);
      } else {
        // The late function fills a copy of its own.
        keep(operand);
        if (source.op == Op::DefineGlobal) make_local(late_[operand]);
        for (const Value writer : writers_[operand]) keep(writer);
      }
      late_[user].operands[position] = supplied;
    }
  }

  void make_local(Instruction& definition) const {
    if (definition.op != Op::DefineGlobal) return;
    definition.op = Op::Allocate;
    definition.payload = static_cast<std::int64_t>(module_.globals[ir::entry(definition)].message);
  }

  /// The outermost loop around the value.
  [[nodiscard]] Value outermost_loop(Value value) const {
    Value found = ir::none;
    for (value = layout_.parent[value]; value != ir::none; value = layout_.parent[value]) {
      if (ir::is_loop(original_[value].op)) found = value;
    }
    return found;
  }

  /// Whether `user` sees the buffer as the early function leaves it.
  [[nodiscard]] bool is_final(Value buffer, Value user) const {
    if (original_[buffer].op == Op::Global) return true;
    const Value loop = outermost_loop(user);
    return outermost_loop(buffer) == ir::none && !original_.is_resizable(buffer) &&
           layout_.last_change[buffer] < layout_.position[loop != ir::none ? loop : user];
  }

  std::int64_t new_global(const char* name) {
    return static_cast<std::int64_t>(module_.add_global(name, stage_));
  }

  /// A late value for an early one that is supplied some way. A late loop's count may be one already.
  Value late_value(Value value) {
    if (value >= original_.size()) return value;
    const Op op = original_[value].op;
    if (op == Op::Constant) return value;
    if (op != Op::For && op != Op::Import) return supply_scalar(value);
    keep(value);
    return value;
  }

  Value supply_buffer(Value buffer) {
    if (const auto found = supplied_.find(buffer); found != supplied_.end()) return found->second;
    Instruction& definition = early_[buffer];
    if (definition.op == Op::Allocate) {
      const std::size_t message = ir::entry(definition);
      definition.op = Op::DefineGlobal;
      definition.payload = new_global("buffer");
      module_.globals.back().message = message;
    }
    keep(layout_.parent[buffer]);
    const Value size = late_value(original_.size_of(buffer));
    ir::Builder late(module_, late_, late_insertions_.after(buffer));
    return supplied_[buffer] = late.make(Op::Global, definition.kind, {size}, definition.payload);
  }

  Value supply_scalar(Value value) {
    if (const auto found = supplied_.find(value); found != supplied_.end()) return found->second;
    const Kind kind = original_[value].kind;
    const Kind stored = kind == Kind::Bool ? Kind::Int : kind;
    const Value root = outermost_loop(value);
    const std::optional<std::vector<Value>> loops =
        root != ir::none ? array_loops(value, root) : std::nullopt;
    if (root != ir::none && !loops) {
      keep(value);
      return supplied_[value] = value;
    }
    keep(layout_.parent[value]);
    ir::Builder early(module_, early_, early_insertions_.after(value));
    ir::Builder late(module_, late_, late_insertions_.after(value));
    const std::int64_t global = new_global(loops ? "table" : "value");
    if (!loops) {
      if (layout_.parent[value] == ir::none) module_.globals.back().range = original_[value].range;
      early.emit(Op::Export, Kind::Void, {early.convert(value, stored)}, global);
      return supplied_[value] = late.convert(late.make(Op::Import, stored, {}, global), kind);
    }
    const ir::Rename same = [](Value other) { return other; };
    const ir::Rename renamed = [&](Value other) { return late_value(other); };
    ir::Builder early_start(module_, early_, early_insertions_.before(root));
    const Value table = early_start.emit(Op::DefineGlobal, ir::buffer_kind(stored),
                                         {ir::nest_size(early_start, *loops, same)}, global);
    early.store(table, ir::nest_position(early, *loops, same), early.convert(value, stored));
    ir::Builder late_start(module_, late_, late_insertions_.before(root));
    const Value source = late_start.make(Op::Global, ir::buffer_kind(stored),
                                         {ir::nest_size(late_start, *loops, renamed)}, global);
    return supplied_[value] = late.convert(late.load(source, ir::nest_position(late, *loops, renamed)), kind);
  }

  /// The loops that index an array of the value, if it is to have one.
  std::optional<std::vector<Value>> array_loops(Value value, Value root) {
    auto loops = nests_.loops_around(value, root);
    if (!loops || cost_of(value) <= staging_settings.worth_keeping) return std::nullopt;
    std::set<Value> seen;
    if (collect_sources(value, root, seen))
      std::erase_if(*loops, [&](Value loop) { return !seen.contains(loop); });
    double elements = 1;
    for (const Value loop : *loops) elements *= static_cast<double>(ir::likely_count(original_, loop));
    if (elements > staging_settings.most_kept_elements) return std::nullopt;
    nests_.order_for_access(*loops);
    return loops;
  }

  /// Adds what the value is computed from within `root`. Returns false if that includes memory that changes.
  bool collect_sources(Value value, Value root, std::set<Value>& seen) const {
    const Instruction& instruction = original_[value];
    if (!layout_.is_within(value, root) || !seen.insert(value).second || instruction.op == Op::For)
      return true;
    if (instruction.op == Op::Load ? !is_final(instruction.operands[0], value) : !ir::is_pure(instruction.op))
      return false;
    return std::ranges::all_of(instruction.operands,
                               [&](Value operand) { return collect_sources(operand, root, seen); });
  }

  /// The cost of computing an early value in each iteration.
  int cost_of(Value value) {
    if (costs_[value] >= 0) return costs_[value];
    const Instruction& instruction = original_[value];
    if (instruction.op == Op::For || outermost_loop(value) == ir::none) return costs_[value] = 0;
    int cost =
        ir::is_costly(instruction.op) || !ir::is_pure(instruction.op) ? staging_settings.high_cost
        : instruction.kind == Kind::Int                               ? 0
        // Converting is slow in vectors, and an outcome has fewer values to group by than what it compares.
        : instruction.op == Op::ToReal || instruction.kind == Kind::Bool ? 2
                                                                         : 1;
    if (instruction.op == Op::Load && is_final(instruction.operands[0], value))
      return costs_[value] = is_scattered(value) ? staging_settings.high_cost : staging_settings.load_cost;
    for (const Value operand : instruction.operands) cost += cost_of(operand);
    return costs_[value] = std::min(cost, staging_settings.high_cost);
  }

  /// Whether the load's elements are far apart along the loop that is likely to be vectorised.
  bool is_scattered(Value load) {
    const Value root = outermost_loop(load);
    auto loops = nests_.loops_around(load, root);
    if (!loops) return false;
    nests_.order_for_access(*loops);
    const Value vectorised = loops->back();
    const auto is_rival = [&](Value loop) {
      return loop != vectorised &&
             2 * ir::likely_count(original_, loop) > ir::likely_count(original_, vectorised);
    };
    if (std::ranges::any_of(*loops, is_rival)) return false;
    return std::ranges::any_of(ir::linear_form(original_, original_[load].operands[1]).terms,
                               [&](const auto& term) {
                                 if (term.first == vectorised) return term.second != 1;
                                 std::set<Value> seen;
                                 return !collect_sources(term.first, root, seen) || seen.contains(vectorised);
                               });
  }

  /// Drops the original instructions for which `goes` holds, once the insertions have their places.
  template <class Goes>
  void filter(ir::Function& function, ir::Insertions& insertions, const Goes& goes) {
    insertions.apply(function, function.body);
    ir::walk_blocks(function, function.body, [&](ir::Block& block) {
      std::erase_if(block, [&](Value value) { return value < original_.size() && goes(value); });
    });
  }

  void finish_late() {
    filter(late_, late_insertions_, [&](Value value) { return !stays_[value]; });
  }

  /// The early terms of the target are summed once, and the sum is one term of the late function.
  void finish_early() {
    filter(early_, early_insertions_, [&](Value value) {
      return !is_early(value) || (stays_[value] && original_[value].op == Op::AddTarget);
    });
    early_.parameters.clear();
    early_.outputs = 0;
    ir::Block start;
    Value sum = ir::none;
    ir::walk(early_, early_.body, [&](Value value) {
      Instruction& term = early_[value];
      if (term.op != Op::AddTarget) return;
      if (sum == ir::none) sum = ir::Builder(module_, early_, start).cell(early_.real(0));
      term = {.op = Op::Accumulate, .operands = {sum, early_.integer(0), term.operands[0]}};
    });
    if (sum == ir::none) return;
    early_.body.insert(early_.body.begin(), start.begin(), start.end());
    const std::int64_t global = new_global("constant_terms");
    ir::Builder early(module_, early_, early_.body);
    early.emit(Op::Export, Kind::Void, {early.load(sum)}, global);
    ir::Builder late(module_, late_, late_.body);
    late.emit(Op::AddTarget, Kind::Void, {late.make(Op::Import, Kind::Real, {}, global)});
  }

  ir::Module& module_;
  ir::Function& late_;
  const ir::Function original_;
  ir::Function early_;
  const std::vector<ir::Stage>& stages_;
  ir::Stage stage_;
  ir::Layout layout_;
  ir::Nests nests_;
  std::vector<bool> stays_;
  std::vector<int> costs_;
  std::vector<Value> pending_;
  std::unordered_map<Value, std::vector<Value>> writers_;
  std::unordered_map<Value, Value> supplied_;
  ir::Insertions early_insertions_, late_insertions_;
};

}  // namespace

ir::Function split_off(ir::Module& module, ir::Function& function, const std::vector<ir::Stage>& stages,
                       ir::Stage stage) {
  return Splitter(module, function, stages, stage).run();
}

}  // namespace jrjc::passes

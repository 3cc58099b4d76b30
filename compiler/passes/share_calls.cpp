#include "compiler/passes/share_calls.h"

#include <algorithm>

#include "compiler/ir/nest.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

class Sharing {
 public:
  Sharing(ir::Module& module, ir::Function& function)
      : module_(module), function_(function), layout_(module, function) {
    ir::walk(function, function.body, [&](Value value) {
      ir::for_each_use(module, function, function[value], [&](Value buffer, unsigned use) {
        if ((use & ir::Changes) != 0) changes_[buffer].push_back(layout_.position[value]);
      });
    });
  }

  bool run() {
    visit(function_.body);
    return changed_;
  }

 private:
  /// The function's name, and its operands but for the buffers that it writes.
  using Signature = std::pair<std::string, std::vector<Value>>;

  [[nodiscard]] Signature signature_of(const Instruction& call) const {
    const ir::Native& native = module_.natives[ir::entry(call)];
    Signature signature{native.name, call.operands};
    for (std::size_t output = 0; output < native.outputs; ++output)
      signature.second[output * ir::native_stride] = ir::none;
    return signature;
  }

  /// Whether `later` runs only after `earlier`, and finds its inputs and outputs as that left them.
  bool is_available(Value earlier, Value later) {
    const Value outer = layout_.parent[earlier];
    if (outer != ir::none && !layout_.is_within(later, outer)) return false;
    const Value sibling = layout_.ancestor_below(later, outer);
    if (layout_.side[sibling] != layout_.side[earlier]) return false;
    // Within a loop, what follows the later call also precedes it.
    return std::ranges::none_of(function_[earlier].operands, [&](Value operand) {
      const std::vector<std::uint32_t>& positions = changes_[operand];
      const auto next = std::ranges::upper_bound(positions, layout_.position[earlier]);
      return next != positions.end() && *next <= layout_.end[sibling];
    });
  }

  /// A call that overwrites its own input would give something else the second time.
  [[nodiscard]] bool reads_own_output(const Instruction& call) const {
    for (std::size_t output = 0; output < module_.natives[ir::entry(call)].outputs; ++output) {
      if (std::ranges::count(call.operands, call.operands[output * ir::native_stride]) > 1) return true;
    }
    return false;
  }

  void copy_outputs(ir::Builder& b, const Instruction& from, const Instruction& to) const {
    for (std::size_t output = 0; output < module_.natives[ir::entry(to)].outputs; ++output) {
      const std::size_t first = output * ir::native_stride;
      b.loop(b.multiply(to.operands[first + 2], to.operands[first + 3]),
             [&](Value index) { b.store(to.operands[first], index, b.load(from.operands[first], index)); });
    }
  }

  void visit(ir::Block& block) {
    ir::Block result;
    ir::Builder b(module_, function_, result);
    for (const Value value : block) {
      Instruction& call = function_[value];
      for (ir::Block& inner : call.blocks) visit(inner);
      // A solver's callback may print.
      if (call.op == Op::NativeBlock && !module_.natives[ir::entry(call)].callback &&
          !reads_own_output(call)) {
        Value& earlier = latest_[signature_of(call)];
        if (earlier != ir::none && is_available(earlier, value)) {
          copy_outputs(b, function_[earlier], call);
          changed_ = true;
          continue;
        }
        earlier = value;
      }
      result.push_back(value);
    }
    block = std::move(result);
  }

  ir::Module& module_;
  ir::Function& function_;
  ir::Layout layout_;
  /// The positions of the instructions that change each buffer, in order.
  std::unordered_map<Value, std::vector<std::uint32_t>> changes_;
  std::map<Signature, Value> latest_;
  bool changed_ = false;
};

}  // namespace

bool share_native_calls(ir::Module& module, ir::Function& function) {
  return Sharing(module, function).run();
}

}  // namespace jrjc::passes

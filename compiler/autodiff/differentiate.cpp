// Reverse mode, in place: the forward sweep is the function's own code, and the reverse sweep is appended.
//
// Each active buffer has a shadow that holds its elements' adjoints. Reversing a load adds to the shadow;
// reversing a store takes the adjoint out and leaves zero, since earlier loads saw another value.
//
// A loop or branch that affects only the target is "eager": the adjoint of a term of the target is always
// one, so its reverse code runs at the end of each iteration and nothing is taped. This adds to shadows
// before the reverse sweep has begun, which is right only if no later store would take those adjoints for its
// own.

#include "compiler/autodiff/differentiate.h"

#include <algorithm>

#include "compiler/autodiff/activity.h"
#include "compiler/autodiff/rules.h"
#include "compiler/autodiff/tape.h"
#include "compiler/ir/nan_propagation.h"
#include "stdlib/native/natives.h"

namespace jrjc::autodiff {
namespace {

using ir::Block;
using ir::Instruction;
using ir::Kind;
using ir::Op;
using ir::Value;

/// The derivatives of callees, made once each.
class Derivatives {
 public:
  explicit Derivatives(ir::Module& module) : module_(module) {}

  /// Of a recursive function: one that also fills the tape, and one of its real parameters' shadows that
  /// empties it.
  std::pair<std::size_t, std::size_t> split(std::size_t index);
  /// Of a solver's callback: `(result's, state's and arguments' shadows, the callback's parameters)`.
  std::size_t pullback(std::size_t index);

 private:
  ir::Module& module_;
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> split_;
};

void append_to(Block& block, const Block& more) { block.insert(block.end(), more.begin(), more.end()); }

class Differentiator {
 public:
  /// Gives each of `shadowed` a parameter for its shadow. Derivatives are taken in those that are inputs.
  Differentiator(ir::Module& module, ir::Function& function, Derivatives& derivatives,
                 const std::vector<Value>& shadowed)
      : module_(module),
        function_(function),
        derivatives_(derivatives),
        active_(find_activity(module, function, shadowed)),
        rejected_(ir::find_rejections(module, function, true)),
        layout_(module, function),
        tape_(module, function, layout_, insertions_) {
    for (const Value parameter : shadowed) {
      shadow_parameters.push_back(function.add(
          {.op = Op::Parameter, .kind = Kind::RealBuffer, .operands = function[parameter].operands}));
      shadows_[parameter] = shadow_parameters.back();
    }
  }

  std::vector<Value> shadow_parameters;

  /// Makes the function do both sweeps, with the shadows as its first parameters.
  void join() {
    differentiate_eagerly(function_.body, ir::none);
    insertions_.apply(function_, function_.body);
    function_.parameters.insert(function_.parameters.begin(), shadow_parameters.begin(),
                                shadow_parameters.end());
    function_.outputs += shadow_parameters.size();
  }

  /// Makes the function fill the tape, and returns the body of the reverse sweep.
  Block split() {
    Block reverse = reverse_taped(function_.body, ir::none, ir::none);
    insertions_.apply(function_, function_.body);
    return reverse;
  }

 private:
  ir::Builder at(Block& block) { return {module_, function_, block}; }

  // Blocks

  bool is_eager(Value value) {
    if (function_[value].blocks.empty()) return false;
    const ir::Effects effects = ir::effects_of(module_, function_, value);
    return effects.adds_target && std::ranges::none_of(effects.uses, [&](const auto& use) {
             return active_[use.first] && layout_.last_change[use.first] > layout_.position[value];
           });
  }

  /// The instruction of `block` after which the buffer has its size.
  [[nodiscard]] Value sized_at(Value buffer, const Block& block) const {
    if (!function_.is_resizable(buffer)) return buffer;
    const auto last = std::ranges::find_if(
        block, [&](Value value) { return layout_.end[value] >= layout_.last_change[buffer]; });
    return layout_.position[*last] > layout_.position[buffer] ? *last : buffer;
  }

  void allocate_shadows(const Block& block, Sweep& sweep) {
    for (const Value buffer : block) {
      if (!active_[buffer] || !ir::is_allocation(function_[buffer].op)) continue;
      const Value place = sized_at(buffer, block);
      ir::Builder forward = at(insertions_.after(place));
      Value size = function_.size_of(buffer);
      if (size == ir::none) {
        size = forward.emit(Op::Length, Kind::Int, {buffer});
        if (sweep.is_taped) size = tape_.save(size, place);
      } else {
        size = tape_.primal(size);
      }
      shadows_[buffer] = sweep.is_taped ? at(sweep.prologue).zeros(size) : forward.zeros(size);
    }
  }

  void differentiate_eagerly(Block& block, Value owner) {
    Sweep sweep{.owner = owner};
    tape_.open(sweep);
    allocate_shadows(block, sweep);
    Block remaining;
    for (const Value value : block) {
      if (!active_[value]) continue;
      if (!is_eager(value)) {
        remaining.push_back(value);
        continue;
      }
      for (Block& inner : function_[value].blocks) differentiate_eagerly(inner, value);
    }
    const Block reverse = reverse_all(remaining);
    tape_.close();
    block.insert(block.begin(), sweep.prologue.begin(), sweep.prologue.end());
    append_to(block, reverse);
  }

  /// `index` is the reverse loop's, if the owner is a counted loop.
  Block reverse_taped(Block& block, Value owner, Value index) {
    Sweep sweep{.owner = owner, .is_taped = true};
    if (index != ir::none) sweep.recovered[owner] = index;
    tape_.open(sweep);
    allocate_shadows(block, sweep);
    const Block reverse = reverse_all(block);
    tape_.close();
    append_to(block, sweep.pushes);
    append_to(sweep.pops, sweep.prologue);
    append_to(sweep.pops, reverse);
    return std::move(sweep.pops);
  }

  Block reverse_all(const Block& block) {
    Block reverse;
    ir::Builder builder = at(reverse);
    for (auto value = block.rbegin(); value != block.rend(); ++value) {
      if (active_[*value]) reverse_one(builder, *value);
    }
    return reverse;
  }

  // Adjoints of scalars: a running sum within the value's own block, and a cell for what inner blocks add.

  struct Adjoints {
    std::unordered_map<Value, Value> sums, cells;
  };

  void add_to(Adjoints& adjoints, ir::Builder& b, Value value, Value term) {
    Sweep& home = tape_.sweep_of(value);
    if (&home == &tape_.current()) {
      const auto [sum, is_first] = adjoints.sums.try_emplace(value, term);
      if (!is_first) sum->second = b.add(sum->second, term);
      return;
    }
    if (!adjoints.cells.contains(value)) adjoints.cells[value] = at(home.prologue).cell(b.real(0));
    b.accumulate(adjoints.cells[value], b.integer(0), term);
  }

  static Value total(Adjoints& adjoints, ir::Builder& b, Value value) {
    const Value sum = adjoints.sums.contains(value) ? adjoints.sums[value] : b.real(0);
    return adjoints.cells.contains(value) ? b.add(sum, b.load(adjoints.cells[value])) : sum;
  }

  void add_adjoint(ir::Builder& b, Value value, Value term) { add_to(adjoints_, b, value, term); }
  Value adjoint_of(ir::Builder& b, Value value) { return total(adjoints_, b, value); }

  // Instructions

  void reverse_one(ir::Builder& b, Value value) {
    Instruction& instruction = function_[value];
    const std::vector<Value>& operands = instruction.operands;
    switch (instruction.op) {
      case Op::Allocate:
      case Op::AllocateResizable: return;
      case Op::AddTarget: return add_adjoint(b, operands[0], b.real(1));
      case Op::Load:
        return b.accumulate(shadows_.at(operands[0]), tape_.primal(operands[1]), adjoint_of(b, value));
      case Op::Store:
      case Op::Accumulate: {
        const Value shadow = shadows_.at(operands[0]);
        const Value index = tape_.primal(operands[1]);
        if (active_[operands[2]]) add_adjoint(b, operands[2], b.load(shadow, index));
        if (instruction.op == Op::Store) b.store(shadow, index, b.real(0));
        return;
      }
      case Op::Fill: return b.fill(shadows_.at(operands[0]), b.real(0));
      case Op::For:
        return b.loop(
            tape_.primal(operands[0]),
            [&](Value index) { b.block() = reverse_taped(instruction.blocks[0], value, index); },
            instruction.payload == 0);
      case Op::Repeat: return reverse_repeat(b, value);
      case Op::If: {
        const Value condition = tape_.primal(operands[0]);
        Block if_true = reverse_taped(instruction.blocks[0], value, ir::none);
        return b.branch(condition, std::move(if_true), reverse_taped(instruction.blocks[1], value, ir::none));
      }
      case Op::NativeBlock: return reverse_native(b, value);
      case Op::Call: return reverse_call(b, instruction);
      default: return reverse_pure(b, value);
    }
  }

  [[nodiscard]] bool is_reciprocal(Value value) const {
    const Instruction& step = function_[value];
    return step.op == Op::Divide && ir::is_relaxed(step) && function_.as_real(step.operands[0]) == 1;
  }

  void reverse_pure(ir::Builder& b, Value value) {
    if (is_reciprocal(value)) reverse_log_of_reciprocal(b, value);
    const Value adjoint = adjoint_of(b, value);
    if (adjoint == b.real(0)) return;
    const Instruction& instruction = function_[value];
    const bool is_finite = rejected_[value] == ir::Rejected::IfNotFinite;
    const auto times = [&](Value partial) {
      return b.make(is_finite ? Op::Multiply : Op::Scale, {adjoint, partial}, ir::Relaxed);
    };
    const bool is_product = instruction.op == Op::Multiply;
    if (const Value root = instruction.operands[0]; is_product && root == instruction.operands[1])
      return add_adjoint(b, root, times(b.multiply(tape_.primal(root), b.real(2))));
    for (std::size_t position = 0; position < instruction.operands.size(); ++position) {
      const Value operand = instruction.operands[position];
      if (!active_[operand] || function_[operand].kind != Kind::Real ||
          (instruction.op == Op::WithPartials && position % 2 == 0))
        continue;
      if (is_product && is_reciprocal(operand)) {
        add_to(log_adjoints_, b, operand, times(tape_.primal(value)));
        continue;
      }
      add_adjoint(b, operand, pull_back(b, value, position, adjoint, is_finite, [&](Value other) {
                    return tape_.primal(other);
                  }));
    }
  }

  /// A quotient by a scale passes on the adjoint of the logarithm of its reciprocal. For a standardised
  /// residual that is a multiple of its square, which the target has too.
  void reverse_log_of_reciprocal(ir::Builder& b, Value reciprocal) {
    const Value adjoint = b.negate(total(log_adjoints_, b, reciprocal));
    if (function_.as_real(adjoint) == 0) return;
    const Value scale = function_[reciprocal].operands[1];
    if (function_[scale].op == Op::Exp) return add_adjoint(b, function_[scale].operands[0], adjoint);
    add_adjoint(b, scale, b.make(Op::Scale, {adjoint, tape_.primal(reciprocal)}));
  }

  void reverse_repeat(ir::Builder& b, Value loop) {
    const Value counter = at(insertions_.before(loop)).cell(b.integer(0));
    Value count = at(insertions_.after(loop)).load(counter);
    if (tape_.current().is_taped) count = tape_.save(count, loop);
    Block& body = function_[loop].blocks[0];
    b.loop(count, [&](Value /*index*/) { b.block() = reverse_taped(body, loop, ir::none); }, true);
    at(body).accumulate(counter, b.integer(0), b.integer(1));
  }

  void reverse_native(ir::Builder& b, Value call) {
    std::vector<Value>& operands = function_[call].operands;
    const std::size_t entry = ir::entry(function_[call]);
    const std::size_t outputs = module_.natives[entry].outputs * ir::native_stride;
    bool has_active_input = false;
    for (std::size_t first = outputs; first < operands.size(); first += ir::native_stride)
      has_active_input |= active_[operands[first]];
    has_active_input &= native::find_block_function(module_.natives[entry].name)->reverse != nullptr;
    if (has_active_input) {
      std::vector<Value> reversed;
      Block pushes;
      for (std::size_t first = 0; first < operands.size(); first += ir::native_stride) {
        const Value buffer = operands[first];
        const Value rows = tape_.primal(operands[first + 2]);
        const Value columns = tape_.primal(operands[first + 3]);
        Value values = buffer;
        if (!tape_.is_intact(buffer, call)) {
          Block push;
          at(push).emit(Op::PushBuffer, Kind::Void,
                        {buffer, at(push).multiply(operands[first + 2], operands[first + 3])});
          pushes.insert(pushes.begin(), push.begin(), push.end());
          values = b.allocate(Kind::Real, b.multiply(rows, columns));
          b.emit(Op::PopBuffer, Kind::Void, {values, function_.size_of(values)});
        }
        const Value shadow = active_[buffer]   ? shadows_.at(buffer)
                             : first < outputs ? b.zeros(b.multiply(rows, columns))
                                               : b.integer(0);
        operands[first + 1] = b.integer(ir::is_buffer(b.kind_of(shadow)) ? 1 : 0);
        reversed.insert(reversed.end(), {values, shadow, rows, columns});
      }
      append_to(insertions_.after(call), pushes);
      if (const auto callback = module_.natives[entry].callback;
          callback && !module_.natives[entry].pullback) {
        // The function without derivatives keeps the entry as it was.
        ir::Native with_pullback = module_.natives[entry];
        with_pullback.pullback = derivatives_.pullback(*callback);
        module_.natives.push_back(std::move(with_pullback));
        function_[call].payload = static_cast<std::int64_t>(module_.natives.size() - 1);
      }
      b.emit(Op::NativeAdjoint, Kind::Void, std::move(reversed), function_[call].payload);
    }
    for (std::size_t first = 0; first < outputs; first += ir::native_stride) {
      if (active_[operands[first]]) b.fill(shadows_.at(operands[first]), b.real(0));
    }
  }

  void reverse_call(ir::Builder& b, Instruction& call) {
    const auto [forward, reverse] = derivatives_.split(ir::entry(call));
    call.payload = static_cast<std::int64_t>(forward);
    std::vector<Value> shadows;
    for (const Value buffer : call.operands) {
      if (function_[buffer].kind != Kind::RealBuffer) continue;
      shadows.push_back(shadows_.contains(buffer) ? shadows_[buffer]
                                                  : b.zeros(tape_.primal(function_.size_of(buffer))));
    }
    b.emit(Op::Call, Kind::Void, std::move(shadows), static_cast<std::int64_t>(reverse));
  }

  ir::Module& module_;
  ir::Function& function_;
  Derivatives& derivatives_;
  std::vector<bool> active_;
  std::vector<ir::Rejected> rejected_;
  ir::Layout layout_;
  ir::Insertions insertions_;
  Tape tape_;
  std::unordered_map<Value, Value> shadows_;
  Adjoints adjoints_, log_adjoints_;
};

std::size_t add_copy(ir::Module& module, std::size_t index, const std::string& suffix) {
  module.functions.push_back(module.functions[index]);
  module.functions.back().name += suffix;
  return module.functions.size() - 1;
}

std::pair<std::size_t, std::size_t> Derivatives::split(std::size_t index) {
  if (const auto found = split_.find(index); found != split_.end()) return found->second;
  const auto indices =
      split_[index] = {add_copy(module_, index, ".forward"), add_copy(module_, index, ".reverse")};
  ir::Function& forward = module_.functions[indices.first];
  std::vector<Value> reals;
  std::ranges::copy_if(forward.parameters, std::back_inserter(reals),
                       [&](Value parameter) { return forward[parameter].kind == Kind::RealBuffer; });
  Differentiator differentiator(module_, forward, *this, reals);
  Block body = differentiator.split();
  ir::Function& reverse = module_.functions[indices.second];
  const std::string name = reverse.name;
  reverse = forward;
  reverse.name = name;
  reverse.parameters = differentiator.shadow_parameters;
  reverse.outputs = reverse.parameters.size();
  reverse.body = std::move(body);
  return indices;
}

std::size_t Derivatives::pullback(std::size_t index) {
  const std::size_t copy = add_copy(module_, index, ".pullback");
  ir::Function& function = module_.functions[copy];
  Differentiator(module_, function, *this,
                 {function.parameters[0], function.parameters[2], function.parameters[3]})
      .join();
  return copy;
}

}  // namespace

std::size_t add_pullback(ir::Module& module, std::size_t callback) {
  return Derivatives(module).pullback(callback);
}

std::size_t add_gradient(ir::Module& module, std::size_t density) {
  const std::size_t copy = add_copy(module, density, ".gradient");
  ir::Function& function = module.functions[copy];
  Derivatives derivatives(module);
  const std::span through_point = std::span(function.parameters).first(function.outputs + 1);
  Differentiator(module, function, derivatives, {through_point.begin(), through_point.end()}).join();
  return copy;
}

}  // namespace jrjc::autodiff

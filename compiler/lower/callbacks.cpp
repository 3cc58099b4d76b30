#include "compiler/lower/callbacks.h"

#include <array>

#include "compiler/ir/effects.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

/// Lays containers out one after another in the two buffers.
class Packing {
 public:
  /// `sizes` is how many sizes stand at the start of the constants, and `start` is where the arguments begin.
  Packing(Context& context, std::size_t sizes, Value start = ir::none)
      : context_(context),
        ends_{start == ir::none ? context.integer(0) : start,
              context.integer(static_cast<std::int64_t>(sizes))} {}

  /// The place of the next operand.
  Operand place(const Type& type, const Shape& shape, bool is_constant, const std::array<Value, 2>& buffers) {
    Value& end = ends_[is_constant ? 1 : 0];
    const Value start = std::exchange(end, context_.add(end, element_count(context_, shape)));
    return make_view(type, shape, buffers[is_constant ? 1 : 0],
                     [&c = context_, base = type.base, shape, start](Indices indices) {
                       return c.add(start, dense_position(c, base, shape, indices));
                     });
  }

  [[nodiscard]] Value size(bool is_constant) const { return ends_[is_constant ? 1 : 0]; }

 private:
  Context& context_;
  std::array<Value, 2> ends_;
};

struct Leaf {
  Operand operand;
  bool is_constant;
};

void add_leaves(const Operand& operand, bool is_data, std::vector<Leaf>& leaves) {
  for (const Operand& slot : operand.slots) add_leaves(slot, is_data, leaves);
  if (!operand.is_tuple()) leaves.push_back({operand, is_data || operand.type.base == BaseType::Int});
}

/// An operand like `model`, made of the next of `leaves`.
Operand reassemble(const Operand& model, std::span<const Operand>& leaves) {
  if (!model.is_tuple()) return std::exchange(leaves, leaves.subspan(1))[0];
  std::vector<Operand> slots;
  slots.reserve(model.slots.size());
  for (const Operand& slot : model.slots) slots.push_back(reassemble(slot, leaves));
  return make_tuple(model.type, std::move(slots));
}

struct System {
  const ast::Function& function;
  Leading leading;
  std::span<const Forwarded> forwarded;
  std::vector<Leaf> leaves;
  /// The state's size, then those of the leaves.
  Shape sizes;
};

Arguments leading_arguments(Context& c, const System& system, Value time, Value state, Value size) {
  if (system.leading == Leading::PointAndComplement)
    return {make_scalar(c, c.load(state)), make_scalar(c, c.load(state, c.integer(1)))};
  if (system.leading == Leading::StateBeforeArguments)
    return {make_view({.base = BaseType::Vector}, {size}, state, [](Indices i) { return i[0]; })};
  const Type& type = system.function.parameters[system.leading == Leading::State ? 0 : 1].type;
  Arguments arguments = {make_dense(c, type, {size}, state)};
  if (system.leading != Leading::State) arguments.insert(arguments.begin(), make_scalar(c, time));
  if (system.leading != Leading::TimeStateAndRates) return arguments;
  // The state is only half of its buffer.
  arguments.back().is_dense = false;
  arguments.push_back(make_view(type, {size}, state, [&c, size](Indices i) { return c.add(size, i[0]); }));
  return arguments;
}

Callback define_callback(Context& caller, const System& system, const CallInfo& call) {
  ir::Module& module = caller.module;
  const std::size_t index =
      module.add_function(system.function.name + "." + std::to_string(module.functions.size()));
  Context c(caller.unit, module.functions[index]);
  c.statement = call.location;
  std::array<Value, 5> parameters{};
  for (Value& parameter : parameters) parameter = c.function.add_parameter(ir::Kind::RealBuffer);
  c.function.outputs = 1;
  c.function.is_callback = true;
  const auto [result, time, state, arguments, constants] = parameters;

  Shape sizes;
  for (const Value size : system.sizes) {
    const auto known = caller.function.as_integer(size);
    const Value position = c.integer(static_cast<std::int64_t>(sizes.size()));
    sizes.push_back(known ? c.integer(*known) : c.convert(c.load(constants, position), ir::Kind::Int));
  }
  const bool shares_state = system.leading == Leading::StateBeforeArguments;
  Packing packing(c, sizes.size(), shares_state ? sizes[0] : ir::none);
  Arguments unpacked;
  auto next = sizes.begin() + 1;
  for (const Leaf& leaf : system.leaves) {
    const Shape shape(next, next + static_cast<std::ptrdiff_t>(leaf.operand.rank()));
    next += static_cast<std::ptrdiff_t>(shape.size());
    unpacked.push_back(settle(c, packing.place(leaf.operand.type, shape, leaf.is_constant,
                                               {shares_state ? state : arguments, constants})));
  }

  const Value now = c.load(time);
  Arguments all = leading_arguments(c, system, now, state, sizes[0]);
  std::span<const Operand> rest = unpacked;
  for (const Forwarded& model : system.forwarded) all.push_back(reassemble(model.value, rest));
  const Operand value = invoke(c, system.function, std::move(all), call);
  const Operand target = make_dense(c, value.type, value.rank() == 0 ? Shape() : Shape{sizes[0]}, result);
  check_same_shape(c, value, target, call.location, "the result of " + system.function.name,
                   system.leading == Leading::State ? "the guess" : "the state");
  copy_elements(c, target, value);
  return {index, ir::count_uses(c.function)[now] > 0};
}

/// The `arguments` and `constants` operands.
std::array<Operand, 2> pack(Context& context, const System& system) {
  const Type vector{.base = BaseType::Vector};
  Packing measure(context, system.sizes.size());
  for (const Leaf& leaf : system.leaves)
    measure.place(leaf.operand.type, leaf.operand.shape, leaf.is_constant, {});
  std::array<Operand, 2> packed = {allocate(context, vector, {measure.size(false)}),
                                   allocate(context, vector, {measure.size(true)})};
  std::int64_t position = 0;
  for (const Value size : system.sizes)
    context.store(packed[1].buffer, context.integer(position++), context.convert(size, ir::Kind::Real));
  Packing packing(context, system.sizes.size());
  for (const auto& [operand, is_constant] : system.leaves) {
    Type type = operand.type;
    if (type.base == BaseType::Int) type.base = BaseType::Real;
    copy_elements(context,
                  packing.place(type, operand.shape, is_constant, {packed[0].buffer, packed[1].buffer}),
                  operand);
  }
  return packed;
}

}  // namespace

std::vector<Forwarded> lower_forwarded(Context& context, std::span<const ast::Expression> written) {
  std::vector<Forwarded> forwarded;
  for (const ast::Expression& argument : written)
    forwarded.push_back({lower(context, argument), argument.is_data});
  return forwarded;
}

Callback make_callback(Context& context, const ast::Function& function, Leading leading, Value size,
                       std::span<const Forwarded> forwarded, const CallInfo& call) {
  System system{function, leading, forwarded, {}, {size}};
  for (const auto& [value, is_data] : forwarded) add_leaves(value, is_data, system.leaves);
  for (const Leaf& leaf : system.leaves)
    system.sizes.insert(system.sizes.end(), leaf.operand.shape.begin(), leaf.operand.shape.end());
  const auto [arguments, constants] = pack(context, system);
  Callback callback = define_callback(context, system, call);
  callback.arguments = arguments;
  callback.constants = constants;
  return callback;
}

void call_with_callback(Context& context, const std::string& name, const Callback& callback,
                        std::size_t outputs, const Arguments& operands, const CallInfo& call) {
  Frame frame{.site = Site{.location = call.location, .name = call.name}};
  context.in_frame(frame, [&] {
    call_native_block(context, {.name = name, .outputs = outputs, .callback = callback.function}, operands,
                      call);
  });
}

Operand make_controls(Context& context, std::span<const Value> values) {
  Operand controls = allocate(context, {.base = BaseType::Vector}, {context.integer(std::ssize(values))});
  std::int64_t position = 0;
  for (const Value value : values) context.store(controls.buffer, context.integer(position++), value);
  return controls;
}

}  // namespace jrjc::lower

// The right-hand side of an ODE becomes an IR function of (result, time, state, arguments, constants), which
// a native solver calls. The user's further arguments travel in the last two: reals that may depend on
// parameters in `arguments`; sizes, integers and data in `constants`.

#include <array>

#include "compiler/ir/effects.h"
#include "compiler/lower/calls.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

/// Lays containers out one after another in the two buffers.
class Packing {
 public:
  /// `sizes` is how many sizes stand at the start of the constants.
  Packing(Context& context, std::size_t sizes)
      : context_(context), ends_{context.integer(0), context.integer(static_cast<std::int64_t>(sizes))} {}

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
  const ast::Function* derivative;
  Operand state;
  Arguments extra;
  std::vector<Leaf> leaves;
  /// The state's size, then those of the leaves.
  Shape sizes;
};

struct Callback {
  /// Its position in the module.
  std::size_t function;
  bool reads_time;
};

Callback define_callback(Context& caller, const System& system, const CallInfo& call) {
  ir::Module& module = caller.module;
  const std::size_t index =
      module.add_function(system.derivative->name + "." + std::to_string(module.functions.size()));
  Context c(caller.unit, module.functions[index]);
  c.statement = call.location;
  std::array<Value, 5> parameters{};
  for (Value& parameter : parameters) parameter = c.function.add_parameter(ir::Kind::RealBuffer);
  c.function.outputs = 1;
  const auto [result, time, state, arguments, constants] = parameters;

  Shape sizes;
  for (const Value size : system.sizes) {
    const auto known = caller.function.as_integer(size);
    const Value position = c.integer(static_cast<std::int64_t>(sizes.size()));
    sizes.push_back(known ? c.integer(*known) : c.convert(c.load(constants, position), ir::Kind::Int));
  }
  Packing packing(c, sizes.size());
  Arguments unpacked;
  auto next = sizes.begin() + 1;
  for (const Leaf& leaf : system.leaves) {
    const Shape shape(next, next + static_cast<std::ptrdiff_t>(leaf.operand.rank()));
    next += static_cast<std::ptrdiff_t>(shape.size());
    unpacked.push_back(
        settle(c, packing.place(leaf.operand.type, shape, leaf.is_constant, {arguments, constants})));
  }

  const Type& state_type = system.derivative->parameters[1].type;
  const Value now = c.load(time);
  Arguments all = {make_scalar(c, now), make_dense(c, state_type, {sizes[0]}, state)};
  std::span<const Operand> rest = unpacked;
  for (const Operand& model : system.extra) all.push_back(reassemble(model, rest));
  const Operand rates = invoke(c, *system.derivative, std::move(all), call);
  const Operand target = make_dense(c, state_type, {sizes[0]}, result);
  check_same_shape(c, rates, target, call.location, "the result of " + system.derivative->name, "the state");
  copy_elements(c, target, rates);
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

Operand call_solver(Context& context, const ast::Call& call, const ast::Expression& expression) {
  const std::span<const ast::Expression> written = call.arguments;
  const bool is_old = call.name.starts_with("integrate_ode");
  std::string method = "rk45";
  for (const char* other : {"bdf", "adams", "ckrk"}) {
    if (call.name.find(other) != std::string::npos) method = other;
  }
  // After the function, the initial state, the initial time and the times: the controls come before the
  // further arguments in `ode_*_tol`, and after them in the old forms.
  const std::size_t control_count = (is_old ? written.size() == 10 : call.name.ends_with("_tol")) ? 3 : 0;
  const auto extra = is_old ? written.subspan(4, 3) : written.subspan(4 + control_count);
  const auto controls = written.subspan(is_old ? 7 : 4, control_count);

  System system{.derivative = std::get<ast::Name>(written[0].node).function,
                .state = lower(context, written[1])};
  const Operand start = lower(context, written[2]);
  const Operand times = lower(context, written[3]);
  for (const ast::Expression& argument : extra) {
    system.extra.push_back(lower(context, argument));
    add_leaves(system.extra.back(), argument.is_data, system.leaves);
  }
  system.sizes = system.state.shape;
  for (const Leaf& leaf : system.leaves)
    system.sizes.insert(system.sizes.end(), leaf.operand.shape.begin(), leaf.operand.shape.end());

  // Stan's defaults for the relative and absolute tolerances and the most steps between two times.
  const bool is_multistep = method == "bdf" || method == "adams";
  const std::array defaults = is_multistep ? std::array{1e-10, 1e-10, 1e8} : std::array{1e-6, 1e-6, 1e6};
  const Operand settings = allocate(context, {.base = BaseType::Vector}, {context.integer(4)});
  for (std::size_t position = 0; position < defaults.size(); ++position) {
    context.store(settings.buffer, context.integer(static_cast<std::int64_t>(position)),
                  controls.empty() ? context.real(defaults.at(position))
                                   : lower_scalar(context, controls[position], ir::Kind::Real));
  }

  const CallInfo info{expression.location, call.name, expression.type};
  const auto [arguments, constants] = pack(context, system);
  const Value states = system.state.shape[0];
  const Shape sensitivity_shape = {context.multiply(states, times.shape[0]),
                                   context.add(states, arguments.shape[0])};
  check_extent(context, sensitivity_shape, info.location);
  Operand solution = allocate(context, expression.type, {times.shape[0], states});
  const Operand sensitivities = allocate(context, {.base = BaseType::Matrix}, sensitivity_shape);
  const Callback callback = define_callback(context, system, info);
  context.store(settings.buffer, context.integer(3), context.real(callback.reads_time ? 1 : 0));
  const ir::Native native{.name = "ode_" + method, .outputs = 2, .callback = callback.function};
  Frame frame{.site = Site{.location = info.location, .name = info.name}};
  context.in_frame(frame, [&] {
    call_native_block(context, native,
                      {solution, sensitivities, system.state, start, times, arguments, constants, settings},
                      info);
  });
  return solution;
}

}  // namespace jrjc::lower

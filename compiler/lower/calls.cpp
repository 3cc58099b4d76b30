#include "compiler/lower/calls.h"

#include <algorithm>

#include "compiler/lower/empty_calls.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/host_functions.h"
#include "compiler/lower/statements.h"
#include "compiler/lower/storage.h"
#include "compiler/lower/syntax_queries.h"

namespace jrjc::lower {
namespace {

using ast::Broadcast;
using Origin = ast::Function::Origin;

/// Inlining can grow a program exponentially. Real models stay under a tenth of this.
constexpr std::size_t max_instructions = 2'000'000;
constexpr std::size_t max_expanded_calls = 100'000;
/// Inlining also adds up the functions' nesting, over which lowering and every pass recurse.
constexpr std::ptrdiff_t max_stack_bytes = 4 << 20;

void check_expansion(Context& context, const ast::Function& function, const Location& location) {
  const auto refuse = [&](const std::string& reason) {
    context.refuse(location, "with its calls expanded, the program is " + reason);
  };
  if (context.function.size() > max_instructions)
    refuse("past the limit of " + std::to_string(max_instructions) + " instructions");
  if (function.origin != Origin::User) return;
  if (++context.unit.expanded_calls > max_expanded_calls)
    refuse("past the limit of " + std::to_string(max_expanded_calls) + " calls");
  if (context.unit.stack_start - static_cast<const char*>(__builtin_frame_address(0)) > max_stack_bytes)
    refuse("nested too deeply");
}

bool is_broadcast(const ast::Function& function, const Arguments& arguments, std::size_t position) {
  return arguments[position].rank() > rank_of(function.parameters[position].type);
}

bool has_effects(const ast::Function& function) {
  return function.name.ends_with("_rng") || function.name.ends_with("_jacobian") ||
         function.result.base == BaseType::Void;
}

/// Library functions whose value moves in steps.
bool is_stepped(std::string_view name) {
  static constexpr std::string_view names[] = {"floor",    "ceil",   "round", "trunc", "step",
                                               "int_step", "to_int", "fmod",  "rank"};
  return std::ranges::count(names, name) != 0 || name.starts_with("sort_indices") ||
         name.starts_with("logical_");
}

/// The library's log densities, and their mixtures, are judged by their absolute error. Any other result may
/// go on to `floor`, `==` or a bound, or be subtracted from its equal.
ir::Rounding rounding_within(std::string_view name) {
  const bool is_density =
      name.ends_with("_lpdf") || name.ends_with("_lpmf") || name == "log_mix" || name == "log_sum_exp";
  return is_density ? ir::Relaxed : ir::AsWritten;
}

std::string argument_name(std::size_t position) { return "argument " + std::to_string(position + 1); }

Operand apply_elementwise(Context& context, const ast::Function& function, const Arguments& arguments,
                          const CallInfo& call) {
  std::optional<std::size_t> first;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (!is_broadcast(function, arguments, position)) continue;
    if (first) {
      check_same_shape(context, arguments[position], arguments[*first], call.location,
                       argument_name(position) + " of " + call.name, argument_name(*first));
    }
    first = first.value_or(position);
  }
  if (!first) return invoke(context, function, arguments, call);

  const auto produce = [&context, &function, arguments, call, site = context.frame->site](Indices indices) {
    Arguments elements = arguments;
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      if (is_broadcast(function, arguments, position))
        elements[position] = settle(context, part_of(arguments[position], indices));
    }
    Frame frame{.site = site};
    return context.in_frame(frame, [&] { return invoke(context, function, std::move(elements), call); });
  };
  const Operand& model = arguments[*first];
  if (function.result.is_complex) {
    Operand both = allocate(context, call.result, model.shape);
    for_each_index(context, real_part(call.result).base, model.shape, [&](Indices indices) {
      copy_elements(context, part_of(both, indices), produce(indices));
    });
    return both;
  }
  const auto at = [produce](Indices indices) { return produce(indices).scalar; };
  if (function.result.base == BaseType::Void) {
    for_each_index(context, model.type.base, model.shape, at);
    return {};
  }
  Operand result = make_computed(call.result, model.shape, at);
  result.is_costly = true;
  for (const Operand& argument : arguments) result.inherit_reads(argument);
  return has_effects(function) ? own_copy(context, result) : result;
}

Operand apply_along(Context& context, const ast::Callee& callee, Arguments arguments, CallInfo call) {
  const ast::Function& function = *callee.function;
  const Value length = broadcast_length(context, function, arguments, call);
  if (length == ir::none) return invoke(context, function, std::move(arguments), call);
  check_shared_arguments(context, function, arguments, length, call);
  const auto at = [&](Value position) {
    call.element = position;
    return invoke(context, function, arguments_at(context, function, arguments, position), call);
  };
  if (callee.broadcast == Broadcast::Collect) {
    return collect(context, function.result, {length}, call.location,
                   [&](Indices indices) { return at(indices[0]); });
  }
  if (function.result.base == BaseType::Void) {
    context.loop(length, at);
    return {};
  }
  const Value sum = context.cell(context.real(0));
  context.loop(length, [&](Value position) {
    context.accumulate(sum, context.integer(0), scalar_as(context, at(position), ir::Kind::Real));
  });
  return make_scalar(context, context.load(sum));
}

Operand apply_over_arrays(Context& context, const ast::Function& function, Arguments arguments,
                          const CallInfo& call) {
  if (!is_broadcast(function, arguments, 0)) return invoke(context, function, std::move(arguments), call);
  for (Operand& argument : arguments) argument = store_if_costly(context, std::move(argument));
  const Operand whole = arguments[0];
  const Shape outer(whole.shape.begin(),
                    whole.shape.end() - static_cast<std::ptrdiff_t>(rank_of(function.parameters[0].type)));
  const auto at = [&](Indices indices) {
    arguments[0] = settle(context, part_of(whole, indices));
    return invoke(context, function, arguments, call);
  };
  if (function.result.base != BaseType::Void)
    return collect(context, function.result, outer, call.location, at);
  for_each_index(context, BaseType::Real, outer, at);
  return {};
}

Operand lower_reduce_sum(Context& context, const ast::Call& call, const CallInfo& info) {
  const Operand sliced = store_if_costly(context, lower(context, call.arguments[1]));
  const Value grain = lower_scalar(context, call.arguments[2], ir::Kind::Int);
  context.check(context.less(context.integer(0), grain), Role::Fault, info.location,
                {"the grain size is ", grain, ", but must be positive"});
  Arguments arguments = {sliced, make_scalar(context, context.integer(1)),
                         make_scalar(context, sliced.shape[0])};
  for (const ast::Expression& shared : std::span(call.arguments).subspan(3))
    arguments.push_back(lower(context, shared));
  const Value sum = context.cell(context.real(0));
  context.branch(context.less(context.integer(0), sliced.shape[0]), [&] {
    const ast::Function& partial_sum = *std::get<ast::Name>(call.arguments[0].node).function;
    context.store(sum, scalar_as(context, invoke(context, partial_sum, arguments, info), ir::Kind::Real));
  });
  return make_scalar(context, context.load(sum));
}

Operand lower_variadic(Context& context, const ast::Call& call, const ast::Expression& expression) {
  if (call.name.starts_with("reduce_sum"))
    return lower_reduce_sum(context, call, {expression.location, call.name, expression.type});
  if (call.name.starts_with("laplace_"))
    return call_laplace(context, call, {expression.location, call.name, expression.type});
  if (call.name == "map_rect")
    return call_map_rect(context, call, {expression.location, call.name, expression.type});
  if (call.name == "with_partials") {
    std::vector<Value> operands = {lower_scalar(context, call.arguments[0], ir::Kind::Real)};
    for (std::size_t position = 1; position + 1 < call.arguments.size(); position += 2) {
      const Value input = lower_scalar(context, call.arguments[position], ir::Kind::Real);
      if (context.function.is_constant(input) || context.function[input].op == ir::Op::ToReal) continue;
      operands.insert(operands.end(),
                      {input, lower_scalar(context, call.arguments[position + 1], ir::Kind::Real)});
    }
    return make_scalar(context, context.make(ir::Op::WithPartials, std::move(operands)));
  }
  if (call.name.starts_with("require")) {
    lower_requirement(context, lower_scalar(context, call.arguments[0], ir::Kind::Bool),
                      call.name == "require" ? Role::Reject : Role::Fault,
                      std::span(call.arguments).subspan(1), expression.location);
    return {};
  }
  return call_solver(context, call, expression);
}

}  // namespace

Value broadcast_length(Context& context, const ast::Function& function, Arguments& arguments,
                       const CallInfo& call) {
  std::optional<std::size_t> first;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (!is_broadcast(function, arguments, position)) continue;
    first = first.value_or(position);
    const Value length = arguments[position].shape[0];
    const Value expected = arguments[*first].shape[0];
    context.check(context.equal(length, expected), Role::Fault, call.location,
                  {argument_name(position) + " of " + call.name + " has size ", length,
                   ", but " + argument_name(*first) + " has size ", expected});
  }
  if (!first) return ir::none;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (!is_broadcast(function, arguments, position))
      arguments[position] = store_if_costly(context, arguments[position]);
  }
  return arguments[*first].shape[0];
}

Arguments arguments_at(Context& context, const ast::Function& function, const Arguments& arguments,
                       Value position) {
  Arguments elements = arguments;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (is_broadcast(function, arguments, index))
      elements[index] = settle(context, part_of(arguments[index], Shape{position}));
  }
  return elements;
}

Operand invoke(Context& context, const ast::Function& function, Arguments arguments, const CallInfo& call) {
  check_expansion(context, function, call.location);
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    Operand& argument = arguments[position];
    if (argument.type.base == BaseType::String) continue;
    argument = promote(context, std::move(argument), function.parameters[position].type);
    if (argument.is_tuple() || (argument.is_costly && !streams(function, position)))
      argument = store_if_costly(context, argument);
    if (!context.frame->site && is_stepped(function.name) && !argument.is_tuple()) {
      if (argument.rank() > 0) argument = densify(context, argument);
      context.stepped.push_back(argument.rank() > 0 ? argument.buffer : argument.scalar);
    }
  }
  if (function.host) return call_host_function(context, function, arguments, call);
  if (function.recursive) return call_recursive(context, function, arguments, call);
  if (function.origin == Origin::User)
    return inline_body(context, function, std::move(arguments), std::nullopt);

  std::optional<Site> site = context.frame->site;
  if (!site) site = {call.location, call.name, rounding_within(function.name), call.element};
  if (function.origin == Origin::Library)
    return inline_body(context, function, std::move(arguments), std::move(site));
  Frame frame{.site = std::move(site)};
  const CallInfo own{call.location, call.name, function.result};
  return context.in_frame(frame, [&] {
    return function.origin == Origin::Native ? call_native(context, function, arguments, own)
                                             : call_intrinsic(context, function.name, arguments, own);
  });
}

Operand apply(Context& context, const ast::Callee& callee, Arguments arguments, const CallInfo& call) {
  switch (callee.broadcast) {
    case Broadcast::None: return invoke(context, *callee.function, std::move(arguments), call);
    case Broadcast::Elementwise: return apply_elementwise(context, *callee.function, arguments, call);
    case Broadcast::OverArrays:
      return apply_over_arrays(context, *callee.function, std::move(arguments), call);
    default: return apply_along(context, callee, std::move(arguments), call);
  }
}

Operand apply_library(Context& context, std::string_view name, Arguments arguments, const Location& location,
                      const std::string& subject) {
  std::vector<Type> types;
  types.reserve(arguments.size());
  for (const Operand& argument : arguments) types.push_back(argument.type);
  const auto resolution = context.unit.program.library_function(name, types);
  return apply(context, resolution.callee, std::move(arguments), {location, subject, resolution.result});
}

Operand lower_call(Context& context, const ast::Call& call, const ast::Expression& expression) {
  const ast::Function* function = call.callee.function;
  if (function == nullptr || (function->origin == Origin::Intrinsic && function->name == "laplace_marginal"))
    return lower_variadic(context, call, expression);
  // A native procedure writes to its first arguments, scalars too.
  const bool takes_places = function->origin == Origin::Native && function->result.base == BaseType::Void;
  Arguments arguments;
  arguments.reserve(call.arguments.size());
  for (const ast::Expression& argument : call.arguments) {
    arguments.push_back(takes_places ? lower_place(context, argument) : lower(context, argument));
  }
  const CallInfo info{expression.location, call.name, expression.type};
  return takes_places ? call_native(context, *function, arguments, info)
                      : apply(context, call.callee, std::move(arguments), info);
}

}  // namespace jrjc::lower

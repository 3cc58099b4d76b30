#include "compiler/lower/host_functions.h"

#include <algorithm>

#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

const Type vector_type{.base = BaseType::Vector};

Type with_reals(Type type) {
  if (type.base == BaseType::Int) type.base = BaseType::Real;
  return type;
}

Operand make_layout(Context& context, const ast::Function& function, const Arguments& arguments) {
  const std::vector<ast::Function>& functions = context.unit.program.tree().functions;
  const auto position = std::ranges::find(functions, function.host, &ast::Function::host) - functions.begin();
  Shape entries = {context.integer(position), context.integer(std::ssize(arguments))};
  for (const Operand& argument : arguments) {
    entries.push_back(context.integer(std::ssize(argument.shape)));
    entries.insert(entries.end(), argument.shape.begin(), argument.shape.end());
  }
  Operand layout = allocate(context, vector_type, {context.integer(std::ssize(entries))});
  std::int64_t next = 0;
  for (const Value entry : entries)
    context.store(layout.buffer, context.integer(next++), context.convert(entry, ir::Kind::Real));
  return layout;
}

/// Runs `block` into a new output.
Operand run_block(Context& context, const char* block, const Type& type, const Shape& shape, Arguments inputs,
                  const CallInfo& call) {
  inputs.insert(inputs.begin(), allocate(context, type, shape));
  call_native_block(context, {.name = block, .outputs = 1}, inputs, call);
  return inputs.front();
}

Shape result_shape(Context& context, const Type& type, const Arguments& inputs, const CallInfo& call) {
  Shape shape(rank_of(type));
  if (shape.empty()) return shape;
  const Operand sizes =
      run_block(context, "host_shape", vector_type, {context.integer(std::ssize(shape))}, inputs, call);
  std::int64_t next = 0;
  for (Value& size : shape)
    size = context.convert(context.load(sizes.buffer, context.integer(next++)), ir::Kind::Int);
  check_extent(context, shape, call.location);
  return shape;
}

}  // namespace

Operand call_host_function(Context& context, const ast::Function& function, const Arguments& arguments,
                           const CallInfo& call) {
  const bool is_discrete_result = is_discrete(function.result);
  Frame frame{.site = Site{.location = call.location, .name = function.name}};
  return context.in_frame(frame, [&] {
    Arguments inputs = {make_layout(context, function, arguments)};
    for (const Operand& argument : arguments) {
      inputs.push_back(densify(context, promote(context, argument, with_reals(argument.type))));
      if (is_discrete_result) context.stepped.push_back(inputs.back().buffer);
    }
    const Shape shape = result_shape(context, function.result, inputs, call);
    const Operand reals = run_block(context, "host_value", with_reals(function.result), shape, inputs, call);
    if (!is_discrete_result) return settle(context, reals);
    const Operand integers = allocate(context, function.result, shape);
    context.loop(element_count(context, shape), [&](Value position) {
      context.store(integers.buffer, position,
                    context.convert(context.load(reals.buffer, position), ir::Kind::Int));
    });
    return settle(context, integers);
  });
}

}  // namespace jrjc::lower

// Functions that call themselves cannot be inlined. Each becomes an IR function whose parameters are the
// buffers of its result, then those of its arguments.

#include "compiler/lower/calls.h"

namespace jrjc::lower {
namespace {

std::size_t define(Unit& unit, const ast::Function& definition) {
  if (const auto found = unit.recursive.find(&definition); found != unit.recursive.end())
    return found->second;
  const std::size_t index =
      unit.module.add_function(definition.name + "." + std::to_string(unit.module.functions.size()));
  unit.recursive[&definition] = index;
  Context context(unit, unit.module.functions[index]);
  context.statement = definition.location;

  std::optional<Slot> result;
  if (definition.result.base != BaseType::Void)
    result = make_parameter_slot(context, definition.result, true);
  context.function.outputs = context.function.parameters.size();
  Arguments arguments;
  arguments.reserve(definition.parameters.size());
  for (const ast::Parameter& parameter : definition.parameters) {
    arguments.push_back(read_slot(context, make_parameter_slot(context, parameter.type, false)));
  }
  const Operand value = inline_body(context, definition, std::move(arguments), std::nullopt);
  if (result) write_slot(context, *result, value);
  if (context.reads_target)
    context.refuse(definition.location, "target() is not supported in a recursive function");
  return index;
}

}  // namespace

Operand call_recursive(Context& context, const ast::Function& function, const Arguments& arguments,
                       const CallInfo& call) {
  if (context.target != ir::none &&
      (function.name.ends_with("_lp") || function.name.ends_with("_jacobian"))) {
    context.refuse(
        call.location,
        "a recursive function that adds to the target is not supported in a program that reads target()");
  }
  const std::size_t index = define(context.unit, function);
  std::vector<Value> buffers;
  std::optional<Slot> result;
  if (function.result.base != BaseType::Void) {
    result = make_slot(context, function.result);
    append_buffers(*result, buffers);
  }
  for (const Operand& argument : arguments) append_buffers(lend(context, argument), buffers);
  context.check(context.emit(ir::Op::HasStack, ir::Kind::Bool, {}), Role::Fault, call.location,
                {"the recursion of " + function.name + " is too deep"});
  context.emit(ir::Op::Call, ir::Kind::Void, std::move(buffers), static_cast<std::int64_t>(index));
  return result ? read_slot(context, *result) : Operand{};
}

}  // namespace jrjc::lower

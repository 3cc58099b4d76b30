// Functions that call themselves cannot be inlined. Each becomes an IR function whose parameters are the
// buffers of its result, then those of its arguments. Where the program reads `target()`, one that may add to
// it also gives the target after the call, first, and takes the target before it, last.

#include "compiler/lower/calls.h"

namespace jrjc::lower {
namespace {

std::size_t define(Unit& unit, const ast::Function& definition, bool carries_target) {
  if (const auto found = unit.recursive.find({&definition, carries_target}); found != unit.recursive.end())
    return found->second;
  const std::size_t index =
      unit.module.add_function(definition.name + "." + std::to_string(unit.module.functions.size()));
  unit.recursive[{&definition, carries_target}] = index;
  Context context(unit, unit.module.functions[index]);
  context.statement = definition.location;

  const Value after = carries_target ? context.function.add_parameter(ir::Kind::RealBuffer) : ir::none;
  std::optional<Slot> result;
  if (definition.result.base != BaseType::Void)
    result = make_parameter_slot(context, definition.result, true);
  context.function.outputs = context.function.parameters.size();
  Arguments arguments;
  arguments.reserve(definition.parameters.size());
  for (const ast::Parameter& parameter : definition.parameters) {
    arguments.push_back(read_slot(context, make_parameter_slot(context, parameter.type, false)));
  }
  if (carries_target)
    context.target = context.cell(context.load(context.function.add_parameter(ir::Kind::RealBuffer)));
  const Operand value = inline_body(context, definition, std::move(arguments), std::nullopt);
  if (result) write_slot(context, *result, value);
  if (carries_target) context.store(after, context.load(context.target));
  unit.recursion_reads_target |= context.reads_target;
  return index;
}

}  // namespace

Operand call_recursive(Context& context, const ast::Function& function, const Arguments& arguments,
                       const CallInfo& call) {
  const bool may_add = function.name.ends_with("_lp") || function.name.ends_with("_jacobian");
  const bool carries_target = may_add && context.target != ir::none;
  const std::size_t index = define(context.unit, function, carries_target);
  context.reads_target |= may_add && context.unit.recursion_reads_target;
  std::vector<Value> buffers;
  const Value after = carries_target ? context.allocate(ir::Kind::Real, context.integer(1)) : ir::none;
  if (carries_target) buffers.push_back(after);
  std::optional<Slot> result;
  if (function.result.base != BaseType::Void) {
    result = make_slot(context, function.result);
    append_buffers(*result, buffers);
  }
  for (const Operand& argument : arguments) append_buffers(lend(context, argument), buffers);
  if (carries_target) buffers.push_back(context.cell(context.load(context.target)));
  context.check(context.emit(ir::Op::HasStack, ir::Kind::Bool, {}), Role::Fault, call.location,
                {"the recursion of " + function.name + " is too deep"});
  context.emit(ir::Op::Call, ir::Kind::Void, std::move(buffers), static_cast<std::int64_t>(index));
  if (carries_target) context.store(context.target, context.load(after));
  return result ? read_slot(context, *result) : Operand{};
}

}  // namespace jrjc::lower

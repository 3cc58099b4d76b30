#include "compiler/lower/empty_calls.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/check/library_index.h"

namespace jrjc::lower {
namespace {

bool is_unchecked_if_empty(const ast::Function& function) {
  return std::ranges::any_of(check::LibraryIndex::standard().find(function.name), [](const auto* entry) {
    return entry->overloads().front().annotations.unchecked_if_empty;
  });
}

bool is_rejection(const Context& context, const ir::Instruction& instruction) {
  return instruction.op == ir::Op::Check &&
         context.module.messages[ir::entry(instruction)].role == Role::Reject;
}

/// Leaves the rejections and the arithmetic that depend on no other instruction of the block.
void keep_independent_checks(const Context& context, ir::Block& block) {
  std::unordered_set<Value> dropped;
  for (const Value value : block) {
    const ir::Instruction& instruction = context.function[value];
    if ((!ir::is_pure(instruction.op) && !is_rejection(context, instruction)) ||
        std::ranges::any_of(instruction.operands, [&](Value operand) { return dropped.contains(operand); })) {
      dropped.insert(value);
    }
  }
  std::erase_if(block, [&](Value value) { return dropped.contains(value); });
}

}  // namespace

void check_shared_arguments(Context& context, const ast::Function& function, const Arguments& arguments,
                            Value length, const CallInfo& call) {
  const auto is_scalar = [](const ast::Parameter& parameter) { return parameter.type.is_scalar(); };
  if (context.frame->site || context.function[length].range.low > 0 ||
      !std::ranges::all_of(function.parameters, is_scalar) ||
      std::ranges::none_of(arguments, [](const Operand& argument) { return argument.rank() == 0; }) ||
      is_unchecked_if_empty(function)) {
    return;
  }
  ir::Block checks = context.nested([&] {
    // A load stands for the element that is not there, so that all that follows from it is dropped.
    Arguments scalars = arguments;
    for (std::size_t position = 0; position < scalars.size(); ++position) {
      if (scalars[position].rank() == 0) continue;
      const Value cell = context.cell(context.zero(kind_of(function.parameters[position].type)));
      scalars[position] = make_scalar(context, context.load(cell));
    }
    invoke(context, function, std::move(scalars), call);
  });
  keep_independent_checks(context, checks);
  context.branch(context.less(length, context.integer(1)), std::move(checks), {});
}

}  // namespace jrjc::lower

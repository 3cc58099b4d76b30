// `print`, `reject`, `fatal_error` and the library's `require`.

#include <algorithm>

#include "compiler/lower/expressions.h"
#include "compiler/lower/statements.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

bool is_simple(const Operand& operand) {
  return operand.type.base == BaseType::String || operand.type.is_scalar();
}

MessagePart as_part(const Operand& operand) {
  return operand.type.base == BaseType::String ? MessagePart(operand.text) : MessagePart(operand.scalar);
}

/// Writes a value as Stan does: `[[1,2],[3,4]]`, `(1,[2,3])`.
void say(Context& context, const Operand& operand) {
  if (is_simple(operand)) return context.say(Role::Fragment, {as_part(operand)});
  if (operand.rank() == 0) {
    const char* separator = "(";
    for (const Operand& slot : operand.slots) {
      context.say(Role::Fragment, {std::exchange(separator, ",")});
      say(context, slot);
    }
    return context.say(Role::Fragment, {")"});
  }
  context.say(Role::Fragment, {"["});
  context.loop(operand.shape[0], [&](Value index) {
    context.branch(context.less(context.integer(0), index), [&] { context.say(Role::Fragment, {","}); });
    say(context, settle(context, part_of(operand, Shape{index})));
  });
  context.say(Role::Fragment, {"]"});
}

/// The parts as those of one message. If there is a container among them, all are said now and none remains.
std::vector<MessagePart> lower_parts(Context& context, std::span<const ast::Expression> written) {
  std::vector<Operand> operands;
  for (const ast::Expression& part : written)
    operands.push_back(store_if_costly(context, lower(context, part)));
  std::vector<MessagePart> parts;
  // A library's check may add the position of an element.
  if (operands.size() < ir::max_message_values && std::ranges::all_of(operands, is_simple)) {
    std::ranges::transform(operands, std::back_inserter(parts), as_part);
  } else {
    for (const Operand& operand : operands) say(context, operand);
  }
  return parts;
}

}  // namespace

void lower_message(Context& context, const ast::Message& message, const Location& location) {
  const std::vector<MessagePart> parts = lower_parts(context, message.parts);
  if (message.kind == ast::Message::Kind::Print) return context.say(Role::Line, parts);
  context.check(context.boolean(false),
                message.kind == ast::Message::Kind::Reject ? Role::Reject : Role::Fault, location, parts);
}

void lower_requirement(Context& context, Value condition, Role role, std::span<const ast::Expression> parts,
                       const Location& location) {
  if (context.function.as_integer(condition) == 1) return;
  const bool is_plain =
      std::ranges::all_of(parts, [](const ast::Expression& part) { return rank_of(part.type) == 0; });
  if (is_plain) return context.check(condition, role, location, lower_parts(context, parts));
  context.branch(context.invert(condition),
                 [&] { context.check(context.boolean(false), role, location, lower_parts(context, parts)); });
}

}  // namespace jrjc::lower

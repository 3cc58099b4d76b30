#include "compiler/lower/context.h"

#include "compiler/syntax/diagnostics.h"

namespace jrjc::lower {
namespace {

void claim(Operand& value) {
  value.is_temporary = false;
  for (Operand& slot : value.slots) claim(slot);
}

}  // namespace

void bind_variable(Frame& frame, const std::string& name, Operand value) {
  claim(value);
  frame.variables[name] = std::move(value);
}

void Context::add_target(Value term) {
  if (target != ir::none) {
    accumulate(target, integer(0), term);
  } else {
    module.messages.push_back({.role = Role::Reject,
                               .location = statement,
                               .pieces = {"this adds ", " to the log density"},
                               .is_integer = {false}});
    emit(ir::Op::AddTarget, ir::Kind::Void, {term}, std::ssize(module.messages) - 1);
  }
}

const Location& Context::reported(const Location& location) const {
  return frame->site ? frame->site->location : location;
}

std::int64_t Context::add_message(ir::Message message, const std::vector<MessagePart>& parts,
                                  std::vector<Value>& operands) {
  for (const MessagePart& part : parts) {
    if (const auto* text = std::get_if<std::string>(&part)) {
      message.pieces.back() += *text;
      continue;
    }
    const Value value = std::get<Value>(part);
    if (const auto known = function.as_integer(value)) {
      message.pieces.back() += std::to_string(*known);
      continue;
    }
    if (message.is_integer.size() == ir::max_message_values) break;
    operands.push_back(kind_of(value) == ir::Kind::Bool ? convert(value, ir::Kind::Int) : value);
    message.is_integer.push_back(kind_of(value) != ir::Kind::Real);
    message.pieces.emplace_back();
  }
  module.messages.push_back(std::move(message));
  return static_cast<std::int64_t>(module.messages.size() - 1);
}

void Context::check(Value condition, Role role, const Location& location,
                    const std::vector<MessagePart>& parts) {
  if (function.as_integer(condition) == 1) return;
  ir::Message message{.role = role, .location = reported(location)};
  std::vector<MessagePart> all = parts;
  if (const auto& site = frame->site) {
    message.subject = site->name;
    if (site->element != ir::none) all.insert(all.end(), {" (element ", add(site->element, integer(1)), ")"});
  }
  std::vector<Value> operands = {condition};
  const std::int64_t entry = add_message(std::move(message), all, operands);
  emit(ir::Op::Check, ir::Kind::Void, std::move(operands), entry);
}

void Context::say(Role role, const std::vector<MessagePart>& parts) {
  std::vector<Value> operands;
  const std::int64_t entry = add_message({.role = role}, parts, operands);
  emit(ir::Op::Say, ir::Kind::Void, std::move(operands), entry);
}

std::size_t Context::message(Role role, const Location& location, const std::string& text) {
  module.messages.push_back({.role = role,
                             .location = reported(location),
                             .subject = frame->site ? frame->site->name : "",
                             .pieces = {text}});
  return module.messages.size() - 1;
}

std::size_t Context::memory_message() {
  return message(Role::Fault, statement, "this needs more memory than the machine has");
}

std::int64_t Context::native(const std::string& name) {
  const auto [found, is_new] = unit.natives.try_emplace(name, module.natives.size());
  if (is_new) module.natives.push_back({.name = name});
  return static_cast<std::int64_t>(found->second);
}

void Context::refuse(const Location& location, std::string_view reason) const {
  fail_at(reported(location), reason);
}

}  // namespace jrjc::lower

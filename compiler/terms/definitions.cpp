#include "compiler/terms/definitions.h"

#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"

namespace jrjc {
namespace {

using ast::Expression;

/// Keeps chains of definitions from growing without bound.
constexpr int max_definition_size = 64;

int size_of(const Expression& expression) {
  int size = 0;
  ast::for_each_expression(expression, [&](const Expression& /*part*/) { ++size; });
  return size;
}

}  // namespace

Expression assigned_value(const ast::Assignment& assignment) {
  Expression value = assignment.value;
  ast::update_children(value, [&](Expression& operand) {
    if (std::holds_alternative<ast::AssignedValue>(operand.node)) operand = assignment.target;
  });
  return value;
}

Definitions::Definitions(const ast::Program& program, const Dependencies& dependencies)
    : dependencies_(dependencies) {
  const auto note_variables = [&](const ast::Statement& statement, const Frames& frames) {
    if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
      variables_[declaration->name].depth = frames.size();
    } else if (const auto* assignment = std::get_if<ast::Assignment>(&statement.node)) {
      const bool is_whole = std::holds_alternative<ast::Name>(assignment->target.node);
      for (const std::string_view name : assigned_variables(assignment->target)) {
        Variable& variable = variables_.find(name)->second;
        variable.is_irregular = variable.is_irregular || !is_whole || variable.depth != frames.size();
      }
    }
  };
  for (const auto* block : {&program.transformed_parameters, &program.model}) {
    for_each_statement(*block, [](Frame& /*frame*/) {}, note_variables);
  }
}

void Definitions::pass(const ast::Statement& statement) {
  if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
    Variable& variable = variables_.find(declaration->name)->second;
    ++variable.version;
    variable.is_replaced = false;
    variable.value = {};
    if (declaration->initial)
      assign(declaration->name, ast::unsized(declaration->type), *declaration->initial);
  } else if (const auto* assignment = std::get_if<ast::Assignment>(&statement.node)) {
    if (const auto* name = std::get_if<ast::Name>(&assignment->target.node)) {
      assign(name->name, assignment->target.type, assigned_value(*assignment));
    }
    for (const std::string_view name : assigned_variables(assignment->target))
      ++variables_.find(name)->second.version;
  }
}

void Definitions::enter(Frame& frame) {
  for (Expression& value : frame.values) expand_in_place(value);
  if (const auto found = variables_.find(frame.variable); found != variables_.end())
    found->second.is_replaced = true;
}

void Definitions::assign(const std::string& name, const Type& type, Expression value) {
  expand_in_place(value);
  if (const auto* integer = std::get_if<ast::IntLiteral>(&value.node);
      integer != nullptr && !is_discrete(type)) {
    value = {ast::RealLiteral{static_cast<double>(integer->value)}, value.location, type};
  }
  Variable& variable = variables_.find(name)->second;
  variable.value = {};
  // An integer in place of a real would change what `/` means.
  if (!variable.is_irregular && value.type == type && size_of(value) <= max_definition_size)
    variable.value = std::move(value);
}

const Expression* Definitions::declared_size(const Expression& expression) const {
  if (!is_size_call(expression)) return nullptr;
  const auto& call = std::get<ast::Call>(expression.node);
  const auto* name = std::get_if<ast::Name>(&call.arguments.front().node);
  const ast::Declaration* parameter = name == nullptr ? nullptr : dependencies_.parameter(name->name);
  if (parameter == nullptr) return nullptr;
  const Type& type = call.arguments.front().type;
  const auto sizes = dimensions(parameter->type);
  const bool is_array = type.array_depth > 0;
  if (call.name == "size" && (is_array || sizes.size() == 1)) return sizes.front();
  if (call.name == "num_elements" && sizes.size() == 1 && type.slots.empty()) return sizes.front();
  if (call.name == "rows" && !is_array && type.base != BaseType::RowVector) return sizes.front();
  if (call.name == "cols" && !is_array && type.base != BaseType::Vector) return sizes.back();
  return nullptr;
}

void Definitions::expand_in_place(Expression& expression) const {
  if (const Expression* size = declared_size(expression)) {
    expression = *size;
    return;
  }
  auto* name = std::get_if<ast::Name>(&expression.node);
  const auto found =
      name == nullptr || name->function != nullptr ? variables_.end() : variables_.find(name->name);
  if (found == variables_.end() || found->second.is_replaced) {
    ast::update_children(expression, [&](Expression& child) { expand_in_place(child); });
  } else if (found->second.value) {
    expression = *found->second.value;
  } else {
    name->name += "#" + std::to_string(found->second.version);
  }
}

Expression Definitions::expand(Expression expression) const {
  expand_in_place(expression);
  return expression;
}

}  // namespace jrjc

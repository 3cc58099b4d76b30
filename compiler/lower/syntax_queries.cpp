#include "compiler/lower/syntax_queries.h"

#include <algorithm>
#include <functional>

#include "compiler/lower/operand.h"
#include "compiler/lower/overloaded.h"
#include "compiler/syntax/walk.h"

namespace jrjc::lower {
namespace {

using ast::ExpressionVisitor;

void visit_present(const ExpressionVisitor& visit,
                   std::initializer_list<const ast::Box<ast::Expression>*> boxes) {
  for (const auto* box : boxes) {
    if (*box) visit(**box);
  }
}

void for_each_size(const ast::SizedType& type, const ExpressionVisitor& visit) {
  std::ranges::for_each(type.array_sizes, visit);
  std::ranges::for_each(type.sizes, visit);
  for (const ast::SizedType& slot : type.slots) for_each_size(slot, visit);
}

/// The expressions of the statement itself.
void for_each_expression(const ast::Statement& statement, const ExpressionVisitor& visit) {
  std::visit(Overloaded{
                 [&](const ast::Declaration& node) {
                   for_each_size(node.type, visit);
                   visit_present(visit, {&node.initial});
                 },
                 [&](const ast::Assignment& node) {
                   visit(node.target);
                   visit(node.value);
                 },
                 [&](const ast::Increment& node) { visit(node.value); },
                 [&](const ast::Tilde& node) {
                   visit(node.density);
                   visit_present(visit, {&node.lower, &node.upper});
                 },
                 [&](const ast::CallStatement& node) { visit(node.call); },
                 [&](const ast::If& node) { visit(node.condition); },
                 [&](const ast::While& node) { visit(node.condition); },
                 [&](const ast::For& node) {
                   visit(node.lower);
                   visit(node.upper);
                 },
                 [&](const ast::ForEach& node) { visit(node.container); },
                 [&](const ast::Return& node) { visit_present(visit, {&node.value}); },
                 [&](const ast::Message& node) { std::ranges::for_each(node.parts, visit); },
                 [](const auto&) {},
             },
             statement.node);
}

void for_each_child(const ast::Statement& statement,
                    const std::function<void(const ast::Statement&)>& visit) {
  std::visit(Overloaded{
                 [&](const ast::Block& node) { std::ranges::for_each(node.statements, visit); },
                 [&](const ast::If& node) {
                   visit(*node.then_branch);
                   if (node.else_branch) visit(*node.else_branch);
                 },
                 [&](const auto& node) {
                   if constexpr (requires { node.body; }) visit(*node.body);
                 },
             },
             statement.node);
}

template <class Node, class Tree>
bool is(const Tree& tree) {
  return std::holds_alternative<Node>(tree.node);
}

bool is_loop(const ast::Statement& statement) {
  return is<ast::For>(statement) || is<ast::While>(statement) || is<ast::ForEach>(statement);
}

bool is_name(const ast::Expression& expression, const std::string& name) {
  const auto* found = std::get_if<ast::Name>(&expression.node);
  return found != nullptr && found->name == name;
}

bool designates(const ast::Expression& target, const std::string& name) {
  if (const auto* indexed = std::get_if<ast::Indexed>(&target.node)) return designates(*indexed->base, name);
  bool found = is_name(target, name);
  for_each_child(target, [&](const ast::Expression& child) { found = found || designates(child, name); });
  return found;
}

bool measures_shape(const ast::Function& function) {
  const std::string& name = function.name;
  return function.origin == ast::Function::Origin::Intrinsic &&
         (name == "rows" || name == "cols" || name == "size" || name == "num_elements" || name == "dims");
}

/// No assignment changes a variable's shape, so that of a part changes only with its indices.
bool changes_shape(const ast::Statement& body, const ast::Expression& expression) {
  if (is<ast::Name>(expression)) return false;
  if (const auto* slot = std::get_if<ast::TupleSlot>(&expression.node))
    return changes_shape(body, *slot->base);
  const auto* indexed = std::get_if<ast::Indexed>(&expression.node);
  bool found = false;
  for_each_child(expression, [&](const ast::Expression& child) {
    const bool is_base = indexed != nullptr && &child == &*indexed->base;
    found = found || (is_base ? changes_shape(body, child) : changes_operands(body, child));
  });
  return found;
}

/// Counts the readings of each element of a parameter, up to `many`.
class Readings {
 public:
  static constexpr int many = 2;

  static int of(const ast::Function& function, std::size_t parameter, int depth) {
    constexpr int deepest_call = 6;
    if (function.origin == ast::Function::Origin::Intrinsic) {
      if (measures_shape(function)) return 0;
      return function.name == "rep_array" ? many : 1;
    }
    if (!function.body) return 1;
    if (function.recursive || depth > deepest_call) return many;
    Readings readings(function.parameters[parameter].name, depth);
    readings.visit(*function.body);
    return readings.count_;
  }

 private:
  Readings(const std::string& name, int depth) : name_(name), depth_(depth) {}

  void visit(const ast::Statement& statement) {
    if (count_ >= many) return;
    const bool repeats_condition = is<ast::While>(statement);
    loops_ += repeats_condition ? 1 : 0;
    for_each_expression(statement, [&](const ast::Expression& expression) { visit(expression); });
    loops_ += is_loop(statement) && !repeats_condition ? 1 : 0;
    for_each_child(statement, [&](const ast::Statement& child) { visit(child); });
    loops_ -= is_loop(statement) ? 1 : 0;
  }

  void visit(const ast::Expression& expression) {
    if (is_name(expression, name_)) return note(1);
    if (const auto* indexed = std::get_if<ast::Indexed>(&expression.node);
        indexed != nullptr && is_name(*indexed->base, name_)) {
      const bool is_direct = indexed->subscripts.size() == loops_ && rank_of(expression.type) == 0 &&
                             std::ranges::all_of(indexed->subscripts, [](const auto& index) {
                               return is<ast::Name>(*index.lower);
                             });
      count_ += is_direct ? 1 : many;
    } else if (const auto* table = std::get_if<ast::Tabulation>(&expression.node)) {
      for_each_size(table->type, [&](const ast::Expression& size) { visit(size); });
      loops_ += table->indices.size();
      visit(*table->element);
      loops_ -= table->indices.size();
    } else if (const auto* call = std::get_if<ast::Call>(&expression.node)) {
      const bool is_plain =
          call->callee.function != nullptr && call->callee.broadcast == ast::Broadcast::None;
      for (std::size_t position = 0; position < call->arguments.size(); ++position) {
        if (is_plain && is_name(call->arguments[position], name_)) {
          note(of(*call->callee.function, position, depth_ + 1));
        } else {
          visit(call->arguments[position]);
        }
      }
    } else {
      for_each_child(expression, [&](const ast::Expression& child) { visit(child); });
    }
  }

  void note(int readings) { count_ += readings > 0 && loops_ > 0 ? many : readings; }

  const std::string& name_;
  int depth_;
  std::size_t loops_ = 0;
  int count_ = 0;
};

}  // namespace

bool assigns(std::span<const ast::Statement> statements, const std::string& name) {
  return std::ranges::any_of(statements, [&](const ast::Statement& statement) {
    if (const auto* assignment = std::get_if<ast::Assignment>(&statement.node))
      return designates(assignment->target, name);
    bool found = false;
    for_each_child(statement,
                   [&](const ast::Statement& child) { found = found || assigns({&child, 1}, name); });
    return found;
  });
}

bool changes_operands(const ast::Statement& body, const ast::Expression& expression) {
  if (const auto* name = std::get_if<ast::Name>(&expression.node)) return assigns({&body, 1}, name->name);
  const auto* call = std::get_if<ast::Call>(&expression.node);
  if (call != nullptr && call->callee.function != nullptr && measures_shape(*call->callee.function))
    return changes_shape(body, call->arguments[0]);
  bool found = false;
  for_each_child(expression,
                 [&](const ast::Expression& child) { found = found || changes_operands(body, child); });
  return found;
}

bool may_change(const ast::Expression& expression, const ast::Statement& body) {
  bool has_state = false;
  ast::for_each_expression(expression, [&](const ast::Expression& part) {
    const auto* call = std::get_if<ast::Call>(&part.node);
    has_state |= is<ast::TargetValue>(part) ||
                 (call != nullptr && (call->name.ends_with("_rng") || call->name.ends_with("_lp") ||
                                      call->name.ends_with("_jacobian")));
  });
  return has_state || changes_operands(body, expression);
}

Exits exits_of(const ast::Statement& body) {
  Exits exits{
      .breaks = is<ast::Break>(body), .continues = is<ast::Continue>(body), .returns = is<ast::Return>(body)};
  for_each_child(body, [&](const ast::Statement& child) {
    const Exits inner = exits_of(child);
    exits.breaks |= inner.breaks && !is_loop(body);
    exits.continues |= inner.continues && !is_loop(body);
    exits.returns |= inner.returns;
  });
  return exits;
}

bool streams(const ast::Function& function, std::size_t parameter) {
  return Readings::of(function, parameter, 0) < Readings::many;
}

bool computes(const ast::Expression& expression) {
  bool found =
      expression.type.base != BaseType::Int && (is<ast::Call>(expression) || is<ast::Binary>(expression));
  for_each_child(expression, [&](const ast::Expression& child) { found = found || computes(child); });
  return found;
}

std::set<std::string> names_in(const ast::Expression& expression) {
  if (const auto* name = std::get_if<ast::Name>(&expression.node)) return {name->name};
  std::set<std::string> names;
  for_each_child(expression, [&](const ast::Expression& child) { names.merge(names_in(child)); });
  return names;
}

}  // namespace jrjc::lower

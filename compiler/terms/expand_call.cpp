#include "compiler/terms/expand_call.h"

#include <algorithm>
#include <map>

#include "compiler/syntax/walk.h"

namespace jrjc {
namespace {

using ast::Expression;
using ast::Statement;
using trees::Statements;

/// What follows a branch that may return is copied into both of its sides.
constexpr int max_copies = 64;

bool has_return(const Statement& statement) {
  bool found = false;
  trees::for_each_nested(statement, [&](const Statement& each) {
    found = found || std::holds_alternative<ast::Return>(each.node);
  });
  return found;
}

/// Whether `value` is now of `type`. An integer in place of a real would change what `/` means.
bool promote(Expression& value, const Type& type, const trees::Maker& make) {
  if (value.type == Type{BaseType::Int} && type == Type{BaseType::Real}) {
    const auto* literal = std::get_if<ast::IntLiteral>(&value.node);
    value = literal != nullptr ? make.real(static_cast<double>(literal->value))
                               : make.binary(ast::Operator::Multiply, make.real(1), std::move(value));
  }
  return value.type == type;
}

struct ReturnRemover {
  const trees::Maker& make;
  const Type& result;
  const std::function<Statement(Expression)>& use;
  int copies = 0;

  bool remove(Statements& statements) {
    const auto first = std::ranges::find_if(statements, has_return);
    if (first == statements.end()) return true;
    Statement leaving = std::move(*first);
    const Statements rest(first + 1, statements.end());
    statements.erase(first, statements.end());
    const auto followed = [&](Statements own) {
      own.insert(own.end(), rest.begin(), rest.end());
      return own;
    };
    if (auto* last = std::get_if<ast::Return>(&leaving.node)) {
      if (!last->value) return true;
      if (!promote(*last->value, result, make)) return false;
      statements.push_back(use(std::move(*last->value)));
      statements.back().location = leaving.location;
      return true;
    }
    if (auto* block = std::get_if<ast::Block>(&leaving.node)) {
      for (Statement& each : followed(std::move(block->statements))) statements.push_back(std::move(each));
      return remove(statements);
    }
    auto* branch = std::get_if<ast::If>(&leaving.node);
    if (branch == nullptr || ++copies > max_copies) return false;
    for (ast::Box<Statement>* side : {&branch->then_branch, &branch->else_branch}) {
      Statements own = followed(*side ? Statements{std::move(**side)} : Statements());
      if (!remove(own)) return false;
      *side = make.block(std::move(own));
    }
    statements.push_back(std::move(leaving));
    return true;
  }
};

}  // namespace

bool adds_to_target(const Expression& expression) {
  bool adds = false;
  ast::for_each_expression(expression, [&](const Expression& part) {
    const auto* call = std::get_if<ast::Call>(&part.node);
    adds = adds || (call != nullptr && (call->name.ends_with("_lp") || call->name.ends_with("_jacobian")));
  });
  return adds;
}

std::optional<Statement> expand_call(const ast::Call& call, const std::string& suffix,
                                     const trees::Maker& make,
                                     const std::function<Statement(Expression)>& use) {
  const ast::Function* function = call.callee.function;
  std::vector<Expression> arguments = call.arguments;
  if (function == nullptr && call.name.starts_with("reduce_sum")) {
    function = std::get<ast::Name>(call.arguments[0].node).function;
    arguments[0] = call.arguments[1];
    arguments[1] = make.integer(1);
    arguments[2] = make.call("size", {call.arguments[1]});
  }
  if (function == nullptr || !function->body || function->recursive || function->host ||
      call.callee.broadcast != ast::Broadcast::None || std::ranges::any_of(arguments, adds_to_target)) {
    return std::nullopt;
  }
  std::map<std::string, const Expression*> given;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!promote(arguments[i], function->parameters[i].type, make)) return std::nullopt;
    given[function->parameters[i].name] = &arguments[i];
  }
  Statements body{*function->body};
  trees::update_declared_names(body[0], [&](std::string& name) { name += suffix; });
  trees::update_expressions(body[0], [&](Expression& root) {
    trees::update_variables(root, [&](Expression& variable, ast::Name& name) {
      if (const auto found = given.find(name.name); found != given.end()) {
        variable = *found->second;
      } else {
        name.name += suffix;
      }
    });
  });
  if (!ReturnRemover{make, function->result, use}.remove(body)) return std::nullopt;
  return make.block(std::move(body));
}

}  // namespace jrjc

#include <algorithm>

#include "compiler/syntax/builder.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/operators.h"

namespace jrjc::syntax {
namespace {

using ast::Expression;
using ast::Statement;

void build_declaration(Builder& builder, Grammar::DeclarationContext* rule, Placement placement,
                       std::vector<Statement>& statements) {
  const TokenParser& parser = builder.parser;
  const auto declarators = rule->declarator();
  builder.repeated_tokens += parser.tokens(rule->sizedType()).size() * (declarators.size() - 1);
  if (builder.repeated_tokens > max_tokens) {
    fail_at(parser.location(rule),
            fmt::format("a program may have at most {} tokens, counting a type once for each variable",
                        max_tokens));
  }
  const ast::SizedType type = build_sized_type(builder, rule->sizedType(), placement);
  for (auto* declarator : declarators) {
    ast::Declaration declaration{type, build_name(builder, declarator->identifier()),
                                 build_optional(builder, declarator->expression())};
    if (declarator->removedSizes != nullptr) {
      builder.diagnostics.error(parser.location(declarator->removedSizes),
                                "this array syntax was removed from Stan; write 'array{} {} {}'",
                                parser.text(declarator->removedSizes), parser.text(rule->sizedType()),
                                declaration.name);
    }
    if (placement == Placement::Input && declaration.initial) {
      builder.diagnostics.error(parser.location(declarator),
                                "data and parameters cannot be given a value here; define '{}' in "
                                "'transformed data' or 'transformed parameters'",
                                declaration.name);
    }
    statements.push_back({std::move(declaration), parser.location(declarator->identifier())});
  }
}

/// The body of a loop or a branch, which is a scope of its own.
ast::Box<Statement> build_body(Builder& builder, Grammar::StatementContext* rule) {
  std::vector<Statement> statements = build_statements(builder, {rule}, Placement::Local);
  if (rule->declaration() == nullptr && !statements.empty()) return std::move(statements.front());
  return Statement{ast::Block{std::move(statements)}, builder.parser.location(rule)};
}

ast::Block build_block(Builder& builder, Grammar::BlockContext* rule) {
  return {build_statements(builder, rule->statement(), Placement::Local)};
}

void build_if(Builder& builder, Grammar::IfStatementContext* rule, Statement& statement) {
  auto& node = statement.node.emplace<ast::If>();
  node.condition = build_expression(builder, rule->expression());
  node.then_branch = build_body(builder, rule->statement(0));
  if (auto* otherwise = rule->statement(1)) node.else_branch = build_body(builder, otherwise);
}

void build_for(Builder& builder, Grammar::ForStatementContext* rule, Statement& statement) {
  std::string variable = build_name(builder, rule->identifier());
  Expression first = build_expression(builder, rule->expression(0));
  if (auto* upper = rule->expression(1)) {
    statement.node = ast::For{std::move(variable), std::move(first), build_expression(builder, upper),
                              build_body(builder, rule->statement())};
  } else {
    statement.node =
        ast::ForEach{std::move(variable), std::move(first), build_body(builder, rule->statement())};
  }
}

ast::Message build_message(Builder& builder, Grammar::MessageStatementContext* rule) {
  using enum ast::Message::Kind;
  ast::Message message{Print, build_expressions(builder, rule->expressions())};
  if (rule->start->getType() == Grammar::REJECT) message.kind = Reject;
  if (rule->start->getType() == Grammar::FATAL_ERROR) message.kind = FatalError;
  return message;
}

ast::Tilde build_tilde(Builder& builder, Grammar::ExpressionStatementContext* rule) {
  auto* distribution = rule->distribution();
  ast::Call call{build_name(builder, distribution->identifier()),
                 build_expressions(builder, distribution->expressions(), 1), true};
  call.arguments.insert(call.arguments.begin(), build_expression(builder, rule->left, 1));
  ast::Tilde tilde{
      {std::move(call), builder.parser.location(distribution->identifier()->start,
                                                distribution->RIGHT_PARENTHESIS()->getSymbol())}};
  if (auto* truncation = distribution->truncation()) {
    tilde.lower = build_optional(builder, truncation->lower);
    tilde.upper = build_optional(builder, truncation->upper);
  }
  return tilde;
}

void build_assignment(Builder& builder, Grammar::ExpressionStatementContext* rule, Statement& statement) {
  std::string_view sign = builder.parser.token(rule->assign).text;
  const std::size_t first = rule->start->getType();
  if (sign == "+=" && rule->left->stop == rule->start &&
      (first == Grammar::TARGET || first == Grammar::JACOBIAN)) {
    statement.node = ast::Increment{first == Grammar::JACOBIAN, build_expression(builder, rule->right)};
    return;
  }
  ast::Assignment assignment{
      build_expression(builder, rule->left), {}, build_expression(builder, rule->right, 1)};
  sign.remove_suffix(1);
  if (!sign.empty()) assignment.compound = binary_operator(sign);
  statement.node = std::move(assignment);
}

void build_call_statement(Builder& builder, Grammar::ExpressionContext* rule, Statement& statement) {
  Expression expression = build_expression(builder, rule);
  const auto tokens = builder.parser.tokens(rule);
  const auto arrow = std::ranges::adjacent_find(tokens, [](const Token& first, const Token& second) {
    return first.text == "<" && second.text == "-";
  });
  if (std::holds_alternative<ast::Call>(expression.node)) {
    statement.node = ast::CallStatement{std::move(expression)};
  } else if (arrow != tokens.end()) {
    builder.diagnostics.error(arrow->location, "assignment with '<-' was removed from Stan; write '='");
  } else {
    builder.diagnostics.error(statement.location,
                              "this expression is not a statement; expected '=', '~' or a call");
  }
}

void build_expression_statement(Builder& builder, Grammar::ExpressionStatementContext* rule,
                                Statement& statement) {
  if (rule->assign != nullptr) {
    build_assignment(builder, rule, statement);
  } else if (rule->distribution() != nullptr) {
    statement.node = build_tilde(builder, rule);
  } else {
    build_call_statement(builder, rule->left, statement);
  }
}

void build_statement(Builder& builder, Grammar::StatementContext* rule, Statement& statement) {
  statement.location = builder.parser.location(rule);
  switch (rule->start->getType()) {
    case Grammar::LEFT_BRACE: statement.node = build_block(builder, rule->block()); break;
    case Grammar::PROFILE: statement.node = build_block(builder, rule->profileStatement()->block()); break;
    case Grammar::IF: build_if(builder, rule->ifStatement(), statement); break;
    case Grammar::FOR: build_for(builder, rule->forStatement(), statement); break;
    case Grammar::WHILE:
      statement.node = ast::While{build_expression(builder, rule->whileStatement()->expression()),
                                  build_body(builder, rule->whileStatement()->statement())};
      break;
    case Grammar::BREAK: statement.node = ast::Break{}; break;
    case Grammar::CONTINUE: statement.node = ast::Continue{}; break;
    case Grammar::RETURN:
      statement.node = ast::Return{build_optional(builder, rule->jumpStatement()->expression())};
      break;
    case Grammar::PRINT:
    case Grammar::REJECT:
    case Grammar::FATAL_ERROR: statement.node = build_message(builder, rule->messageStatement()); break;
    default: build_expression_statement(builder, rule->expressionStatement(), statement);
  }
}

}  // namespace

std::vector<Statement> build_statements(Builder& builder,
                                        const std::vector<Grammar::StatementContext*>& rules,
                                        Placement placement) {
  std::vector<Statement> statements;
  statements.reserve(rules.size());
  for (auto* rule : rules) {
    if (rule->start->getType() == Grammar::SEMICOLON) continue;
    if (auto* declaration = rule->declaration()) {
      build_declaration(builder, declaration, placement, statements);
    } else if (placement == Placement::Input) {
      builder.diagnostics.error(builder.parser.location(rule),
                                "'data' and 'parameters' hold only declarations");
    } else {
      build_statement(builder, rule, statements.emplace_back());
    }
  }
  return statements;
}

ast::Function build_function(Builder& builder, Grammar::FunctionContext* rule) {
  ast::Function function = build_signature(builder, rule->signature());
  if (auto* body = rule->block())
    function.body = Statement{build_block(builder, body), builder.parser.location(body)};
  return function;
}

}  // namespace jrjc::syntax

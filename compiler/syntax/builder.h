#pragma once

// Parse trees to syntax trees. What the grammar lets through but the language forbids is reported here, and
// building goes on, so that one run lists it all.

#include <string>
#include <vector>

#include "compiler/syntax/ast.h"
#include "compiler/syntax/diagnostics.h"
#include "compiler/syntax/token_parser.h"

namespace jrjc::syntax {

struct Builder {
  const TokenParser& parser;
  /// Whether the library's dialect is allowed.
  bool is_library = false;
  Diagnostics diagnostics;
  /// Tokens that declarations of several variables have repeated.
  std::size_t repeated_tokens = 0;
};

/// Where a declaration stands, which decides whether it may have constraints and a value.
enum class Placement : std::uint8_t { Local, Block, Input };

std::string build_name(Builder& builder, Grammar::IdentifierContext* rule);

/// `depth` counts the operations above the expression.
ast::Expression build_expression(Builder& builder, Grammar::ExpressionContext* rule, int depth = 0);
/// Empty if `rule` is null.
ast::Box<ast::Expression> build_optional(Builder& builder, Grammar::ExpressionContext* rule, int depth = 0);
std::vector<ast::Expression> build_expressions(Builder& builder, Grammar::ExpressionsContext* rule,
                                               int depth = 0);
ast::Expression build_bound(Builder& builder, Grammar::ConstraintContext* rule);

ast::SizedType build_sized_type(Builder& builder, Grammar::SizedTypeContext* rule, Placement placement);
/// With no body.
ast::Function build_signature(Builder& builder, Grammar::SignatureContext* rule);

std::vector<ast::Statement> build_statements(Builder& builder,
                                             const std::vector<Grammar::StatementContext*>& rules,
                                             Placement placement);
ast::Function build_function(Builder& builder, Grammar::FunctionContext* rule);

}  // namespace jrjc::syntax

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "compiler/syntax/builder.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/operators.h"

namespace jrjc::syntax {
namespace {

using ast::Expression;

constexpr auto reserved_words = std::to_array<std::string_view>(
    {"auto", "export", "extern", "false", "lower", "multiplier", "offset", "repeat", "static", "struct",
     "then", "true", "typedef", "until", "upper", "var"});

Expression build_operand(Builder& builder, Grammar::OperandContext* rule, int depth);

int deepen(const Builder& builder, const antlr4::ParserRuleContext* rule, int depth, std::size_t operations) {
  depth += static_cast<int>(operations);
  if (depth > max_expression_height) {
    fail_at(builder.parser.location(rule),
            fmt::format("an expression may chain at most {} operations; split it into several statements",
                        max_expression_height));
  }
  return depth;
}

std::string without_separators(std::string_view number) {
  std::string digits(number);
  std::erase(digits, '_');
  return digits;
}

std::int64_t integer_value(Builder& builder, std::string_view text, const Location& location) {
  const std::string digits = without_separators(text);
  std::int64_t value = 0;
  const auto status = std::from_chars(digits.data(), std::to_address(digits.end()), value).ec;
  if (status != std::errc() || (value > std::numeric_limits<std::int32_t>::max() && !builder.is_library)) {
    builder.diagnostics.error(location,
                              "an integer literal may be at most 2147483647; for a real, write {}.0", text);
    return 1;
  }
  return value;
}

double real_value(std::string_view text) {
  const std::string digits = without_separators(text);
  double value = 0;
  if (std::from_chars(digits.data(), std::to_address(digits.end()), value).ec == std::errc()) return value;
  const bool underflows =
      digits.find('-') != std::string::npos || (digits.find_first_of("eE") == std::string::npos &&
                                                digits.find('.') < digits.find_first_of("123456789"));
  return underflows ? 0 : std::numeric_limits<double>::infinity();
}

std::vector<Expression> build_list(Builder& builder, Grammar::ExpressionContext* first,
                                   Grammar::ExpressionsContext* rest, int depth) {
  std::vector<Expression> list = build_expressions(builder, rest, depth);
  if (first != nullptr) list.insert(list.begin(), build_expression(builder, first, depth));
  return list;
}

Expression build_name_or_call(Builder& builder, Grammar::PrimaryContext* rule, int depth) {
  const Location location = builder.parser.location(rule);
  std::string name = build_name(builder, rule->identifier());
  auto* arguments = rule->arguments();
  if (arguments == nullptr) return {ast::Name{std::move(name)}, location};
  return {ast::Call{std::move(name),
                    build_list(builder, arguments->expression(), arguments->expressions(), depth),
                    arguments->bar != nullptr},
          location};
}

Expression build_primary(Builder& builder, Grammar::PrimaryContext* rule, int depth) {
  const Token& token = builder.parser.token(rule->start);
  const Location location = builder.parser.location(rule);
  switch (token.type) {
    case Grammar::INTEGER: return {ast::IntLiteral{integer_value(builder, token.text, location)}, location};
    case Grammar::REAL:
    case Grammar::DOT_DIGITS: return {ast::RealLiteral{real_value(token.text)}, location};
    case Grammar::STRING:
      return {ast::StringLiteral{std::string(token.text.substr(1, token.text.size() - 2))}, location};
    case Grammar::IMAGINARY: {
      const double part = real_value(token.text.substr(0, token.text.size() - 1));
      return {ast::Call{"to_complex", {{ast::RealLiteral{0}, location}, {ast::RealLiteral{part}, location}}},
              location};
    }
    case Grammar::JACOBIAN:
      builder.diagnostics.error(location, "'jacobian' is a reserved word, used only in 'jacobian += ...'");
      return {};
    case Grammar::TARGET:
      if (rule->start == rule->stop) {
        builder.diagnostics.error(
            location,
            "'target' is not a variable; read it with 'target()' or add to it with 'target += ...'");
      }
      return {ast::TargetValue{}, location};
    case Grammar::LEFT_PARENTHESIS:
      if (rule->comma == nullptr) return build_expression(builder, rule->expression(), depth);
      return {ast::TupleLiteral{build_list(builder, rule->expression(), rule->expressions(), depth + 1)},
              location};
    case Grammar::ARRAY_OPEN:
      return {ast::ArrayLiteral{build_expressions(builder, rule->expressions(), depth + 1)}, location};
    case Grammar::LEFT_BRACKET:
      return {ast::RowLiteral{build_expressions(builder, rule->expressions(), depth + 1)}, location};
    default: return build_name_or_call(builder, rule, depth + 1);
  }
}

Expression build_selector(Builder& builder, Grammar::SelectorContext* rule, Expression base,
                          const Location& location, int depth) {
  if (const Token& token = builder.parser.token(rule->start); token.type == Grammar::DOT_DIGITS) {
    const auto slot = static_cast<int>(integer_value(builder, token.text.substr(1), token.location));
    return {ast::TupleSlot{std::move(base), slot}, location};
  }
  ast::Indexed indexed{std::move(base)};
  for (auto* subscript : rule->subscript()) {
    indexed.subscripts.push_back({subscript->colon != nullptr || subscript->lower == nullptr,
                                  build_optional(builder, subscript->lower, depth),
                                  build_optional(builder, subscript->upper, depth)});
  }
  return {std::move(indexed), location};
}

Expression build_operand(Builder& builder, Grammar::OperandContext* rule, int depth) {
  const TokenParser& parser = builder.parser;
  if (rule->prefix != nullptr) {
    const std::string_view sign = parser.token(rule->prefix).text;
    ast::Operator op = sign == "-" ? ast::Operator::Negate : ast::Operator::Plus;
    if (sign == "!") op = ast::Operator::Not;
    return {ast::Unary{op, build_operand(builder, rule->inner, depth + 1)}, parser.location(rule)};
  }
  const auto selectors = rule->selector();
  depth = deepen(builder, rule, depth,
                 selectors.size() + rule->transposes.size() + (rule->power != nullptr ? 1 : 0));
  Expression result = build_primary(builder, rule->primary(), depth);
  for (auto* selector : selectors) {
    result = build_selector(builder, selector, std::move(result),
                            parser.location(rule->start, selector->stop), depth);
  }
  for (const auto* mark : rule->transposes) {
    result = {ast::Unary{ast::Operator::Transpose, std::move(result)}, parser.location(rule->start, mark)};
  }
  if (rule->power == nullptr) return result;
  return {ast::Binary{binary_operator(parser.token(rule->power).text), std::move(result),
                      build_operand(builder, rule->inner, depth)},
          parser.location(rule)};
}

/// Splits at the loosest operators, and groups the parts to the left.
Expression build_chain(Builder& builder, std::span<Grammar::OperandContext* const> operands,
                       std::span<const ast::Operator> operators, int depth) {
  if (operators.empty()) return build_operand(builder, operands.front(), depth);
  const int loosest = precedence(std::ranges::min(operators, {}, precedence));
  depth = deepen(builder, operands.front(), depth,
                 static_cast<std::size_t>(std::ranges::count(operators, loosest, precedence)));
  Expression result;
  std::size_t begin = 0;
  for (std::size_t end = 0; end <= operators.size(); ++end) {
    if (end < operators.size() && precedence(operators[end]) != loosest) continue;
    Expression part = build_chain(builder, operands.subspan(begin, end + 1 - begin),
                                  operators.subspan(begin, end - begin), depth);
    if (begin > 0) {
      part = {ast::Binary{operators[begin - 1], std::move(result), std::move(part)},
              builder.parser.location(operands.front()->start, operands[end]->stop)};
    }
    result = std::move(part);
    begin = end + 1;
  }
  return result;
}

template <class Rule>
Expression build_operations(Builder& builder, Rule* rule, int depth) {
  std::vector<ast::Operator> operators;
  for (const auto* token : rule->operators)
    operators.push_back(binary_operator(builder.parser.token(token).text));
  return build_chain(builder, rule->operand(), operators, depth);
}

Expression build_tabulation(Builder& builder, Grammar::TabulationContext* rule, int depth) {
  const Location location = builder.parser.location(rule);
  if (!builder.is_library) fail_at(builder.parser.token(rule->start).location, "unexpected character '@'");
  ast::Tabulation tabulation{build_sized_type(builder, rule->sizedType(), Placement::Local)};
  for (auto* index : rule->identifier()) tabulation.indices.push_back(build_name(builder, index));
  tabulation.element = build_expression(builder, rule->expression(), depth + 1);
  return {std::move(tabulation), location};
}

}  // namespace

std::string build_name(Builder& builder, Grammar::IdentifierContext* rule) {
  const Token& token = builder.parser.token(rule->start);
  if (!builder.is_library) {
    if (token.text == "true" || token.text == "false") {
      builder.diagnostics.error(token.location, "'{}' is a reserved word; truth values are 1 and 0",
                                token.text);
    } else if (std::ranges::binary_search(reserved_words, token.text)) {
      builder.diagnostics.error(token.location, "'{}' is a reserved word, so it cannot be a name",
                                token.text);
    } else if (token.text.ends_with("__")) {
      builder.diagnostics.error(token.location, "names that end in '__' are reserved{}",
                                token.text == "lp__" ? "; write 'target += ...' or 'target()'" : "");
    }
  }
  return std::string(token.text);
}

Expression build_expression(Builder& builder, Grammar::ExpressionContext* rule, int depth) {
  if (rule->start->getType() == Grammar::AT) return build_tabulation(builder, rule->tabulation(), depth);
  if (rule->ifTrue == nullptr) return build_operations(builder, rule, depth);
  return {ast::Conditional{build_operations(builder, rule, depth + 1),
                           build_expression(builder, rule->ifTrue, depth + 1),
                           build_expression(builder, rule->ifFalse, depth + 1)},
          builder.parser.location(rule)};
}

ast::Box<Expression> build_optional(Builder& builder, Grammar::ExpressionContext* rule, int depth) {
  if (rule == nullptr) return {};
  return build_expression(builder, rule, depth);
}

std::vector<Expression> build_expressions(Builder& builder, Grammar::ExpressionsContext* rule, int depth) {
  std::vector<Expression> expressions;
  if (rule == nullptr) return expressions;
  const auto items = rule->expression();
  expressions.reserve(items.size() + 1);
  for (auto* item : items) expressions.push_back(build_expression(builder, item, depth));
  return expressions;
}

Expression build_bound(Builder& builder, Grammar::ConstraintContext* rule) {
  return build_operations(builder, rule, 0);
}

}  // namespace jrjc::syntax

#include "compiler/syntax/token_parser.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "compiler/syntax/diagnostics.h"
#include "compiler/syntax/limits.h"

namespace jrjc::syntax {
namespace {

/// What the parser was looking for, in words.
std::string expectation(antlr4::Parser& parser, const antlr4::misc::IntervalSet& expected) {
  const auto has = [&](std::size_t type) { return expected.contains(type); };
  const std::size_t rule = parser.getContext()->getRuleIndex();
  if (rule == Grammar::RuleProgram) {
    return "a block: 'functions', 'data', 'transformed data', 'parameters', 'transformed parameters', "
           "'model' "
           "or 'generated quantities'";
  }
  if (rule == Grammar::RuleFunctionsFile) return "a function definition";
  if (has(Grammar::RIGHT_BRACE) && rule != Grammar::RulePrimary) {
    return parser.getContext()->start->getType() == Grammar::FUNCTIONS ? "a function definition or '}'"
                                                                       : "a declaration, a statement or '}'";
  }
  if (has(Grammar::WHILE)) return "a statement";
  if (has(Grammar::INTEGER)) return "an expression";
  if (has(Grammar::TYPE_NAME)) return "a type";
  if (has(Grammar::IDENTIFIER)) return "a name";
  if (has(Grammar::CONSTRAINT_NAME)) return "'lower', 'upper', 'offset' or 'multiplier'";
  if (has(Grammar::STRING)) return "a string";

  std::vector<std::string> names;
  const bool in_list = rule == Grammar::RuleArguments || rule == Grammar::RuleSignature ||
                       rule == Grammar::RuleSizes || rule == Grammar::RuleSelector ||
                       rule == Grammar::RuleSizedType || rule == Grammar::RuleMessageStatement ||
                       rule == Grammar::RuleDistribution;
  if (in_list && (has(Grammar::RIGHT_PARENTHESIS) || has(Grammar::RIGHT_BRACKET) || has(Grammar::GREATER))) {
    names.emplace_back("','");
  }
  for (const auto type : expected.toList()) {
    names.emplace_back(parser.getVocabulary().getDisplayName(static_cast<std::size_t>(type)));
  }
  return fmt::format("{}", fmt::join(names, " or "));
}

/// Ends the parse at the first error: after one, recovery would mostly report its own guesses.
class FirstError : public antlr4::DefaultErrorStrategy {
 public:
  explicit FirstError(std::span<const Token> tokens) : tokens_(tokens) {}

  void sync(antlr4::Parser* /*parser*/) override {}
  antlr4::Token* recoverInline(antlr4::Parser* parser) override { fail(*parser); }
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) override {
    fail(*parser);
  }

 private:
  [[noreturn]] void fail(antlr4::Parser& parser) const {
    const std::size_t index = parser.getCurrentToken()->getTokenIndex();
    const Token& found = tokens_[index];
    const antlr4::misc::IntervalSet expected = parser.getExpectedTokens();
    const std::string wanted = expectation(parser, expected);
    if (found.text.empty()) fail_at(found.location, fmt::format("expected {}, but the file ends", wanted));

    const bool is_keyword = found.type != Grammar::IDENTIFIER && std::isalpha(found.text.front()) != 0;
    if (wanted == "a name" && is_keyword) {
      const bool after_comma = found.type == Grammar::TYPE_NAME && tokens_[index - 1].type == Grammar::COMMA;
      fail_at(found.location,
              fmt::format("'{}' is a reserved word, so it cannot be a name{}", found.text,
                          after_comma ? "; to declare another type, write ';' before it" : ""));
    }
    if (wanted == "';'" && tokens_[index - 1].location.line != found.location.line) {
      Location end = tokens_[index - 1].location;
      end.column += std::exchange(end.length, 1);
      fail_at(end, "expected ';' at the end of the statement");
    }
    fail_at(found.location, fmt::format("expected {}, but found '{}'", wanted, found.text));
  }

  std::span<const Token> tokens_;
};

class NestingLimitedGrammar : public Grammar {
 public:
  NestingLimitedGrammar(antlr4::TokenStream* stream, std::span<const Token> tokens)
      : Grammar(stream), tokens_(tokens) {}

  void enterRule(antlr4::ParserRuleContext* context, std::size_t state, std::size_t rule) override {
    Grammar::enterRule(context, state, rule);
    for (; !open_.empty() && open_.back() != context->parent; open_.pop_back())
      count(open_.back()->getRuleIndex(), -1);
    open_.push_back(context);
    count(rule, 1);
    const Location& location = tokens_[context->start->getTokenIndex()].location;
    if (statements_ > max_statement_nesting) {
      fail_at(location, fmt::format("statements may be nested at most {} deep, counting each 'else if'",
                                    max_statement_nesting));
    }
    if (std::max({expressions_, operands_, types_}) > max_expression_nesting) {
      fail_at(location,
              fmt::format("expressions and types may be nested at most {} deep", max_expression_nesting));
    }
  }

 private:
  void count(std::size_t rule, int step) {
    if (rule == RuleStatement) statements_ += step;
    if (rule == RuleExpression) expressions_ += step;
    if (rule == RuleOperand) operands_ += step;
    if (rule == RuleSizedType || rule == RuleUnsizedType) types_ += step;
  }

  std::span<const Token> tokens_;
  /// The rules that were open when the last was entered.
  std::vector<const antlr4::ParserRuleContext*> open_;
  int statements_ = 0, expressions_ = 0, operands_ = 0, types_ = 0;
};

}  // namespace

TokenParser::TokenParser(std::vector<Token> tokens, const Location& end) : tokens_(std::move(tokens)) {
  mark_array_literals(tokens_);
  tokens_.push_back({antlr4::Token::EOF, {}, tokens_.empty() ? end : tokens_.back().location});
  std::vector<std::unique_ptr<antlr4::Token>> list;
  list.reserve(tokens_.size() + 1);
  for (const Token& token : tokens_) list.push_back(std::make_unique<antlr4::CommonToken>(token.type, " "));

  source_ = std::make_unique<antlr4::ListTokenSource>(std::move(list));
  stream_ = std::make_unique<antlr4::CommonTokenStream>(source_.get());
  grammar_ = std::make_unique<NestingLimitedGrammar>(stream_.get(), tokens_);
  grammar_->removeErrorListeners();
  grammar_->setErrorHandler(std::make_shared<FirstError>(tokens_));
  grammar_->getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
}

std::span<const Token> TokenParser::tokens(const antlr4::ParserRuleContext* rule) const {
  const std::size_t first = rule->start->getTokenIndex();
  return std::span(tokens_).subspan(first,
                                    rule->stop == nullptr ? 0 : rule->stop->getTokenIndex() + 1 - first);
}

Location TokenParser::location(const antlr4::Token* first, const antlr4::Token* last) const {
  Location location = token(first).location;
  const Location& end = token(last).location;
  if (end.file == location.file && end.line == location.line) {
    location.length = end.column + end.length - location.column;
  }
  return location;
}

std::string TokenParser::text(const antlr4::ParserRuleContext* rule) const {
  std::string text;
  const char* previous_end = nullptr;
  for (const Token& token : tokens(rule)) {
    if (previous_end != nullptr && previous_end != token.text.data()) text += ' ';
    text += token.text;
    previous_end = std::to_address(token.text.end());
  }
  return text;
}

}  // namespace jrjc::syntax

#pragma once

#include <StanParser.h>

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "compiler/syntax/tokens.h"

namespace jrjc::syntax {

using Grammar = jrjc_grammar::StanParser;

/// The generated parser, run over our tokens. Its rules throw InputError at the first syntax error and at the
/// limits on nesting. It owns the parse trees that they return.
class TokenParser {
 public:
  /// `end` is where the input ends. Holds ANTLR's lock for its lifetime.
  TokenParser(std::vector<Token> tokens, const Location& end);

  Grammar& grammar() { return *grammar_; }

  [[nodiscard]] const Token& token(const antlr4::Token* token) const {
    return tokens_[token->getTokenIndex()];
  }
  [[nodiscard]] std::span<const Token> tokens(const antlr4::ParserRuleContext* rule) const;
  /// From the first token to the last, or to the end of the first's line.
  [[nodiscard]] Location location(const antlr4::Token* first, const antlr4::Token* last) const;
  [[nodiscard]] Location location(const antlr4::ParserRuleContext* rule) const {
    return location(rule->start, rule->stop);
  }
  /// As written, but on one line.
  [[nodiscard]] std::string text(const antlr4::ParserRuleContext* rule) const;

 private:
  std::unique_lock<std::mutex> lock_ = lock_antlr();
  std::vector<Token> tokens_;
  std::unique_ptr<antlr4::ListTokenSource> source_;
  std::unique_ptr<antlr4::CommonTokenStream> stream_;
  std::unique_ptr<Grammar> grammar_;
};

}  // namespace jrjc::syntax

#include "compiler/syntax/tokens.h"

#include <StanLexer.h>

#include <algorithm>
#include <string>

#include "compiler/syntax/diagnostics.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/text.h"

namespace jrjc::syntax {
namespace {

using Lexer = jrjc_grammar::StanLexer;

/// Follows the line and column through a file.
class Cursor {
 public:
  explicit Cursor(const SourceRange& range) : position_(range.begin), location_{range.file, range.line, 1} {}

  const Location& advance_to(std::size_t position) {
    const std::string_view text = location_.file->text;
    for (; position_ < position; position_ += character_size(text, position_)) {
      ++location_.column;
      if (ends_line(text, position_)) {
        ++location_.line;
        location_.column = 1;
      }
    }
    return location_;
  }

 private:
  std::size_t position_;
  Location location_;
};

std::string explain_unexpected(std::string_view rest) {
  if (rest.starts_with("#include")) return "'#include' needs a space and then a file name";
  if (rest.starts_with('#')) return "comments no longer start with '#'; write '//'";
  if (rest.starts_with('"')) return "this string is not closed on its line";
  if (rest.starts_with('&')) return "'&' is not an operator; write '&&'";
  if (rest.starts_with('.')) return "unexpected '.'; names are made of letters, digits and '_'";
  if (rest.starts_with('_')) return "a name must start with a letter";
  if (rest.starts_with("\xC2\xA0")) return "this is a no-break space; write an ordinary space";
  if (static_cast<unsigned char>(rest.front()) >= 0x80U) {
    return fmt::format("'{}' is not ASCII, so it can only be in a comment or a string",
                       printable(rest.substr(0, character_size(rest, 0))));
  }
  if (printable(rest.substr(0, 1)) == "?") return fmt::format("unexpected byte {:#04x}", int{rest.front()});
  return fmt::format("unexpected character '{}'", rest.front());
}

bool precedes_operand(std::size_t type) {
  switch (type) {
    case Lexer::ARRAY_OPEN:
    case Lexer::LEFT_PARENTHESIS:
    case Lexer::LEFT_BRACKET:
    case Lexer::COMMA:
    case Lexer::RETURN:
    case Lexer::IN: return true;
    default: return type >= Lexer::BAR && type <= Lexer::NOT;
  }
}

/// Whether `tokens` starts with an array literal that is indexed or is the variate of a distribution.
bool starts_with_variate(std::span<const Token> tokens) {
  int depth = 0;
  for (std::size_t i = 0; i + 1 < tokens.size() && depth <= max_expression_nesting; ++i) {
    const std::size_t type = tokens[i].type;
    const std::size_t next = tokens[i + 1].type;
    if (type == Lexer::SEMICOLON || (type == Lexer::LEFT_BRACE && next == Lexer::RIGHT_BRACE)) return false;
    if (type == Lexer::LEFT_BRACE) ++depth;
    if (type == Lexer::RIGHT_BRACE && --depth == 0)
      return next == Lexer::TILDE || next == Lexer::LEFT_BRACKET;
  }
  return false;
}

}  // namespace

std::unique_lock<std::mutex> lock_antlr() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

std::vector<Token> tokenize(const SourceRange& range) {
  const std::string_view text =
      std::string_view(range.file->text).substr(range.begin, range.end - range.begin);
  // The lexer sees one ASCII character for each byte, so its positions are offsets whatever comments hold.
  std::string ascii(text);
  std::ranges::replace_if(ascii, [](char byte) { return static_cast<unsigned char>(byte) >= 0x80U; }, '$');

  const auto lock = lock_antlr();
  antlr4::ANTLRInputStream input(ascii);
  Lexer lexer(&input);
  Cursor cursor(range);
  std::vector<Token> tokens;
  for (auto next = lexer.nextToken(); next->getType() != antlr4::Token::EOF; next = lexer.nextToken()) {
    const std::size_t begin = next->getStartIndex();
    Token token{next->getType(), text.substr(begin, next->getStopIndex() + 1 - begin),
                cursor.advance_to(range.begin + begin)};
    token.location.length = static_cast<int>(token.text.size());
    if (token.type == Lexer::UNCLOSED_COMMENT) fail_at(token.location, "this comment is never closed");
    if (token.type == Lexer::UNEXPECTED) fail_at(token.location, explain_unexpected(text.substr(begin)));
    tokens.push_back(std::move(token));
    if (tokens.size() > max_tokens) break;
  }
  return tokens;
}

void mark_array_literals(std::span<Token> tokens) {
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i].type != Lexer::LEFT_BRACE) continue;
    if (precedes_operand(tokens[i - 1].type) || starts_with_variate(tokens.subspan(i))) {
      tokens[i].type = Lexer::ARRAY_OPEN;
    }
  }
}

}  // namespace jrjc::syntax

#include "runtime/data/r_tokens.h"

#include <fmt/format.h>

#include "jrjc/error.h"
#include "runtime/data/bound_value.h"
#include "support/ascii.h"

namespace jrjc {
namespace {

constexpr std::size_t max_token_bytes = 1 << 20;

bool is_in_word(char byte) {
  return is_alphanumeric(byte) || byte == '.' || byte == '_' || static_cast<unsigned char>(byte) >= 0x80;
}

}  // namespace

void RTokens::keep(char byte) {
  if (text_.size() == max_token_bytes) {
    throw InputError(
        fmt::format("{}: a word or a text is longer than the limit of {} bytes", place(), max_token_bytes));
  }
  text_ += byte;
}

void RTokens::skip_blanks() {
  for (bool in_comment = false; !cursor_.at_end(); cursor_.take()) {
    const char byte = cursor_.peek();
    const bool ends_line = byte == '\n' || byte == '\r';
    in_comment = byte == '#' || (in_comment && !ends_line);
    if (!in_comment && !ends_line && byte != ' ' && byte != '\t') return;
  }
}

void RTokens::advance() {
  skip_blanks();
  start_ = cursor_.position();
  text_.clear();
  if (cursor_.at_end()) {
    kind_ = Kind::End;
    return;
  }
  const char first = cursor_.take();
  if (first == '"' || first == '\'' || first == '`') {
    kind_ = Kind::Quoted;
    for (char byte = cursor_.take(); byte != first; byte = cursor_.take()) {
      if (cursor_.at_end()) throw InputError(place() + ": this quote is never closed");
      keep(byte == '\\' ? cursor_.take() : byte);
    }
    return;
  }
  keep(first);
  kind_ = is_in_word(first) ? Kind::Word : Kind::Symbol;
  if (first == '<' && cursor_.peek() == '-') keep(cursor_.take());
  const auto signs_exponent = [&] {
    return (cursor_.peek() == '+' || cursor_.peek() == '-') && to_lower(text_.back()) == 'e' &&
           !is_letter(first);
  };
  while (kind_ == Kind::Word && (is_in_word(cursor_.peek()) || signs_exponent())) keep(cursor_.take());
}

bool RTokens::accept(std::string_view symbol) {
  if (!is(symbol)) return false;
  advance();
  return true;
}

void RTokens::expect(std::string_view symbol) {
  if (!accept(symbol)) refuse(quoted_text(symbol));
}

void RTokens::refuse(std::string_view wanted) const {
  throw InputError(fmt::format("{}: this is not Stan's R dump format: expected {}, but found {}", place(),
                               wanted, kind_ == Kind::End ? "the end of the file" : quoted_text(text_)));
}

}  // namespace jrjc

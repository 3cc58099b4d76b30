#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/data/text_cursor.h"

namespace jrjc {

/// The tokens of the part of R's syntax in which it dumps data, without blanks and comments.
class RTokens {
 public:
  enum class Kind : std::uint8_t {
    /// A name or a number.
    Word,
    /// In quotes or backticks, which `text` leaves out.
    Quoted,
    /// `<-`, or any other single character.
    Symbol,
    End,
  };

  RTokens(std::istream& input, std::string origin) : cursor_(input, std::move(origin)) { advance(); }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  /// `file:line:column`.
  [[nodiscard]] std::string place() const { return cursor_.place(start_); }

  void advance();
  [[nodiscard]] bool is(std::string_view symbol) const { return kind_ == Kind::Symbol && text_ == symbol; }
  /// Advances if the token is `symbol`.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);
  /// Throws InputError: `wanted` should have come here.
  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  void keep(char byte);
  void skip_blanks();

  TextCursor cursor_;
  TextCursor::Position start_;
  Kind kind_ = Kind::End;
  std::string text_;
};

}  // namespace jrjc

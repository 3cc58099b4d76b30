#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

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

  RTokens(std::istream& input, std::string origin);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  /// `file:line:column`.
  [[nodiscard]] std::string place() const;

  void advance();
  [[nodiscard]] bool is(std::string_view symbol) const { return kind_ == Kind::Symbol && text_ == symbol; }
  /// Advances if the token is `symbol`.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);
  /// Throws InputError: `wanted` should have come here.
  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  [[nodiscard]] bool at_end() const { return buffer_->sgetc() == std::char_traits<char>::eof(); }
  [[nodiscard]] char peek() const { return at_end() ? '\0' : static_cast<char>(buffer_->sgetc()); }
  char take();
  void keep(char byte);
  void skip_blanks();

  std::streambuf* buffer_;
  std::string origin_;
  Kind kind_ = Kind::End;
  std::string text_;
  /// Of the next byte, and of the token.
  std::size_t line_ = 1, column_ = 1;
  std::size_t token_line_ = 1, token_column_ = 1;
};

}  // namespace jrjc

#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <string>

namespace jrjc {

/// Reads text a byte at a time, counting lines and columns. Past the end, every byte is zero.
class TextCursor {
 public:
  struct Position {
    std::size_t line = 1, column = 1;
  };

  TextCursor(std::istream& input, std::string origin) : buffer_(input.rdbuf()), origin_(std::move(origin)) {}

  [[nodiscard]] bool at_end() const { return buffer_->sgetc() == std::char_traits<char>::eof(); }
  [[nodiscard]] char peek() const { return at_end() ? '\0' : static_cast<char>(buffer_->sgetc()); }
  char take() {
    const char byte = peek();
    buffer_->sbumpc();
    ++next_.column;
    if (byte == '\n' || (byte == '\r' && peek() != '\n')) next_ = {next_.line + 1};
    return byte;
  }

  [[nodiscard]] Position position() const { return next_; }
  /// `file:line:column`, of a position or of the byte that is `back` before the next one.
  [[nodiscard]] std::string place(Position at) const {
    return fmt::format("{}:{}:{}", origin_, at.line, at.column);
  }
  [[nodiscard]] std::string place(std::size_t back = 0) const {
    return place({next_.line, next_.column - std::min(next_.column - 1, back)});
  }

 private:
  std::streambuf* buffer_;
  std::string origin_;
  Position next_;
};

}  // namespace jrjc

#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <string>
#include <string_view>

namespace jrjc {

/// Reads text a byte at a time, counting lines and columns. Past the end, every byte is zero.
class TextCursor {
 public:
  struct Position {
    std::size_t line = 1, column = 1;
  };

  TextCursor(std::istream& input, std::string origin) : source_(input.rdbuf()), origin_(std::move(origin)) {
    refill();
  }
  TextCursor(const TextCursor&) = delete;
  TextCursor& operator=(const TextCursor&) = delete;

  [[nodiscard]] bool at_end() const { return ahead_.empty(); }
  [[nodiscard]] char peek() const { return at_end() ? '\0' : ahead_.front(); }
  char take() {
    const char byte = peek();
    skip(1);
    if (byte == '\n' || (byte == '\r' && peek() != '\n')) next_ = {next_.line + 1};
    return byte;
  }

  /// The next bytes: at least `least_ahead` of them, or all that are left.
  [[nodiscard]] std::string_view ahead() const { return ahead_; }
  /// Passes over that many of them, which end no line.
  void skip(std::size_t count) {
    ahead_.remove_prefix(std::min(count, ahead_.size()));
    next_.column += count;
    if (ahead_.size() < least_ahead && source_ != nullptr) refill();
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
  static constexpr std::size_t least_ahead = 1024;
  static constexpr std::size_t piece = 64 * least_ahead;

  void refill() {
    const std::size_t kept = ahead_.size();
    buffer_.erase(0, buffer_.size() - kept);
    buffer_.resize(kept + piece);
    const auto count = static_cast<std::size_t>(source_->sgetn(buffer_.data() + kept, piece));
    if (count < piece) source_ = nullptr;
    buffer_.resize(kept + count);
    ahead_ = buffer_;
  }

  /// Null once it is exhausted.
  std::streambuf* source_;
  std::string origin_;
  std::string buffer_;
  /// The end of `buffer_`.
  std::string_view ahead_;
  Position next_;
};

}  // namespace jrjc

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace jrjc {

/// Splits delimited text into cells, a byte at a time. Quoting is that of RFC 4180, with blanks allowed
/// around the quotes. A row ends with LF, CR or CRLF.
class CellReader {
 public:
  /// What a byte completes. The end of a row is also the end of its last cell.
  enum class End : std::uint8_t { Nothing, Cell, Row, Comment };

  /// A space stands for any run of spaces and tabs. With `comments`, a line that starts with `#` is one,
  /// unless that starts a spreadsheet's error such as `#N/A`; `cell` is then the whole line.
  explicit CellReader(char delimiter, bool comments = false) : delimiter_(delimiter), comments_(comments) {}

  End read(char byte);

  /// The cell that has just ended, or what has been read of the next.
  [[nodiscard]] std::string_view cell() const { return cell_; }
  [[nodiscard]] bool was_quoted() const { return was_quoted_; }
  /// Whether what has just ended is no cell, but the blanks after a row whose cells are between spaces.
  [[nodiscard]] bool is_padding() const { return delimiter_ == ' ' && !was_quoted_ && cell_.empty(); }
  /// With spaces for delimiters, how many blanks came before the cell.
  [[nodiscard]] std::size_t indent() const { return indent_; }
  /// Whether a row has begun that has not ended.
  [[nodiscard]] bool is_in_row() const { return state_ != State::RowStart; }
  [[nodiscard]] bool is_in_quotes() const { return state_ == State::Quoted; }
  /// Whether some quote neither opened nor closed a cell and was not doubled. It was kept as text.
  [[nodiscard]] bool has_stray_quote() const { return has_stray_quote_; }

 private:
  /// `Closed` follows a quote that ends the cell, unless more text comes.
  enum class State : std::uint8_t { RowStart, CellStart, Blank, Bare, Quoted, Closed, Comment };

  End read_comment(char byte);
  void append(char byte);

  char delimiter_;
  bool comments_;
  State state_ = State::RowStart;
  std::string cell_;
  /// Where in `cell_` the quote that led to `Closed` is.
  std::size_t closing_quote_ = 0;
  std::size_t indent_ = 0;
  bool was_quoted_ = false;
  bool after_carriage_return_ = false;
  bool has_stray_quote_ = false;
};

}  // namespace jrjc

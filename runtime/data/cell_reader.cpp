#include "runtime/data/cell_reader.h"

#include <algorithm>
#include <array>
#include <utility>

namespace jrjc {

CellReader::End CellReader::read(char byte) {
  const bool follows_return = std::exchange(after_carriage_return_, byte == '\r');
  if (state_ == State::RowStart && follows_return && byte == '\n') return End::Nothing;
  if (state_ == State::RowStart || state_ == State::CellStart) {
    cell_.clear();
    indent_ = 0;
    was_quoted_ = false;
    state_ = state_ == State::RowStart && comments_ && byte == '#' ? State::Comment : State::Blank;
  }
  if (state_ == State::Comment) return read_comment(byte);
  const bool ends_row = byte == '\n' || byte == '\r';
  const bool is_gap = delimiter_ == ' ' && (byte == ' ' || byte == '\t');
  if (is_gap && state_ == State::Blank) {
    ++indent_;
    return End::Nothing;
  }
  if (state_ == State::Quoted || (!ends_row && !is_gap && byte != delimiter_)) {
    append(byte);
    return End::Nothing;
  }
  if (state_ == State::Closed) cell_.resize(closing_quote_);
  state_ = ends_row ? State::RowStart : State::CellStart;
  return ends_row ? End::Row : End::Cell;
}

CellReader::End CellReader::read_comment(char byte) {
  if (byte == '\n' || byte == '\r') {
    state_ = State::RowStart;
    return End::Comment;
  }
  cell_ += byte;
  constexpr std::array errors{"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  if (std::ranges::find(errors, cell_) != errors.end()) state_ = State::Bare;
  return End::Nothing;
}

void CellReader::append(char byte) {
  if (byte == '"') {
    const bool opens = state_ == State::Blank;
    const bool is_doubled = state_ == State::Closed && closing_quote_ + 1 == cell_.size();
    if (opens) cell_.clear();
    if (opens || is_doubled) {
      state_ = State::Quoted;
      was_quoted_ = true;
      return;
    }
    has_stray_quote_ |= state_ != State::Quoted;
    if (state_ != State::Bare) state_ = State::Closed;
    closing_quote_ = cell_.size();
  } else if (byte != ' ' && byte != '\t') {
    has_stray_quote_ |= state_ == State::Closed;
    if (state_ == State::Blank) state_ = State::Bare;
    if (state_ == State::Closed) state_ = State::Quoted;
  }
  cell_ += byte;
}

}  // namespace jrjc

#include "runtime/data/cell_reader.h"

#include <utility>

namespace jrjc {

CellReader::End CellReader::read(char byte) {
  const bool follows_return = std::exchange(after_carriage_return_, byte == '\r');
  if (state_ == State::RowStart && follows_return && byte == '\n') return End::Nothing;
  if (state_ == State::RowStart || state_ == State::CellStart) {
    cell_.clear();
    state_ = State::Blank;
  }
  const bool ends_row = byte == '\n' || byte == '\r';
  if (state_ == State::Quoted || (!ends_row && byte != delimiter_)) {
    append(byte);
    return End::Nothing;
  }
  if (state_ == State::Closed) cell_.resize(closing_quote_);
  state_ = ends_row ? State::RowStart : State::CellStart;
  return ends_row ? End::Row : End::Cell;
}

void CellReader::append(char byte) {
  if (byte == '"') {
    const bool opens = state_ == State::Blank;
    const bool is_doubled = state_ == State::Closed && closing_quote_ + 1 == cell_.size();
    if (opens) cell_.clear();
    if (opens || is_doubled) {
      state_ = State::Quoted;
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

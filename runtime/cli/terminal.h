#pragma once

#include <cstddef>
#include <cstdio>
#include <string_view>

namespace jrjc::cli {

/// What a stream is connected to.
struct Terminal {
  /// Whether it is a terminal that understands escape codes.
  bool capable = false;
  /// The same, and NO_COLOR is empty or not set.
  bool colour = false;
  /// 0 if there are none to tell of.
  std::size_t columns = 0;
};

Terminal terminal_of(std::FILE* stream);

/// Writes to standard error, and goes on if nobody reads it any more.
void show(std::string_view text);

/// The same with a line end, and with `?` for each control character but tabs and line ends, so that what a
/// message quotes from a file cannot command the terminal.
void show_line(std::string_view text);

}  // namespace jrjc::cli

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/file.h"

namespace jrjc {

/// Calls `consume` with each line among the first `limit` bytes of `file`, without its line end or a
/// byte-order mark, until it returns false. The number counts from 1. Returns false if the last line that it
/// passed on had no end.
bool for_each_line(const File& file, std::uint64_t limit,
                   const std::function<bool(std::string_view line, std::int64_t number)>& consume);

/// Splits lines of CSV into cells.
class CellSplitter {
 public:
  /// Valid as long as `line`, and until the next call. Throws InputError if the quotes do not match.
  std::span<const std::string_view> split(std::string_view line);

 private:
  std::vector<std::string_view> cells_;
  /// What the cells of a line with quotes point into.
  std::string unquoted_;
};

/// Both throw InputError unless the whole cell is such a number.
double real_in_cell(std::string_view cell);
std::int64_t integer_in_cell(std::string_view cell);

void append_integer(std::int64_t value, std::string& text);
/// With the fewest digits that read back to the same value, spelled so that both R and Python read it.
void append_value(double value, std::string& text);

}  // namespace jrjc

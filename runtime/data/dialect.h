#pragma once

#include <string>
#include <string_view>

namespace jrjc {

/// How a table's text divides into cells.
struct Dialect {
  /// As CellReader takes it. Zero if each line is one cell.
  char delimiter = ',';
  /// False where the rows themselves start with `#`.
  bool has_comments = true;
};

/// The dialect of a table that begins with `sample`, and is to be read by `header`, or whole if that is
/// empty. `decimal_mark` is that of TableOptions. Throws InputError if two delimiters would each give a
/// table.
Dialect find_dialect(std::string_view sample, const std::string& origin, std::string_view header,
                     char decimal_mark);

}  // namespace jrjc

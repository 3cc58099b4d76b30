#pragma once

// A name that a user chose stays text wherever it is written: in a CSV cell, in a comment that a spreadsheet
// splits into cells, and on a terminal.

#include <string>
#include <string_view>

namespace jrjc {

/// Whether `name` is UTF-8 that is not empty and has no control character. Only such names are written.
bool is_plain_name(std::string_view name);

/// `text` with `?` for each byte that is not part of a printable UTF-8 character.
std::string printable(std::string_view text);

/// Appends `name` as a CSV cell. One that a spreadsheet would take for a formula, or that starts with an
/// apostrophe, gets an apostrophe before it.
void append_name_cell(std::string_view name, std::string& row);
/// The name in the unquoted content of such a cell.
std::string_view name_in_cell(std::string_view cell);

/// The same JSON, with escapes for the characters of its strings that could start a spreadsheet's formula.
std::string defuse_json(std::string_view json);

/// `L[2,1]` as Stan's CSV spells it, `L.2.1`, and back. A tuple's slot `t.2` is `t:2` there.
std::string to_stan_name(std::string_view name);
std::string from_stan_name(std::string_view name);

}  // namespace jrjc

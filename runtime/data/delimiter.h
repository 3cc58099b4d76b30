#pragma once

#include <string_view>

namespace jrjc {

/// The separator of cells in a table that begins with `sample`: a tab, semicolon or bar if most lines have
/// one outside quotes, and otherwise a comma. Where `header` is a whole line, and all below it are single
/// numbers with at most a decimal comma, it is a semicolon.
char find_delimiter(std::string_view sample, std::string_view header);

/// Without spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

/// Whether two texts are equal but for the case of their ASCII letters.
bool equal_ignoring_case(std::string_view left, std::string_view right);

}  // namespace jrjc

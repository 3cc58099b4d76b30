#include "runtime/data/cell_reader.h"

#include <doctest/doctest.h>

namespace jrjc {
namespace {

/// Each cell and a bar, with a dollar after each row, then a word for each fault.
std::string cells_of(std::string_view text) {
  CellReader reader(',');
  std::string cells;
  for (const char byte : text) {
    const CellReader::End end = reader.read(byte);
    if (end != CellReader::End::Nothing)
      cells.append(reader.cell()).append(end == CellReader::End::Row ? "$" : "|");
  }
  return cells + (reader.is_in_quotes() ? " open" : "") + (reader.has_stray_quote() ? " stray" : "");
}

TEST_CASE("cells end at delimiters and line ends, except in quotes") {
  CHECK(cells_of("a,,b\r\n\r\nc\r\rd,\n") == "a||b$$c$$d|$");
  CHECK(cells_of("\"a,\r\nb\",\"\",\"\"\"\"\n") == "a,\r\nb||\"$");
  CHECK(cells_of(" \"a \"\"b\"\" \" , c \n") == "a \"b\" | c $");
  CHECK(cells_of("5\",b\n") == "5\"|b$ stray");
  CHECK(cells_of("\"a\"b\",c\n") == "a\"b|c$ stray");
  CHECK(cells_of("a,\"b\n") == "a| open");
}

}  // namespace
}  // namespace jrjc

#pragma once

#include <memory>
#include <string>

namespace jrjc {

struct SourceFile {
  /// As messages show it.
  std::string name;
  std::string text;
};

/// A stretch of source. Lines and columns count from 1, and columns count characters.
struct Location {
  std::shared_ptr<const SourceFile> file;
  int line = 0;
  int column = 0;
  /// Characters to underline.
  int length = 1;
};

/// `file:line:column`.
std::string to_string(const Location& location);

/// The location's line with a caret under the location, indented, with no final line end.
std::string excerpt(const Location& location);

}  // namespace jrjc

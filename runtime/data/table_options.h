#pragma once

namespace jrjc {

/// What the user has said of tables. It settles only what a table leaves in doubt.
struct TableOptions {
  /// `.` or `,`, or zero if it was not said.
  char decimal_mark = 0;
  /// Whether a header that is one name short leaves the first column unnamed, and not the last.
  bool row_names = false;
};

}  // namespace jrjc

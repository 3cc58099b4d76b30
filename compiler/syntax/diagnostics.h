#pragma once

#include <fmt/format.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/source.h"

namespace jrjc {

/// `file:line:column: severity: ` and the message's first line, the excerpt, then the rest of the message.
std::string located_message(const Location& location, std::string_view severity, std::string_view message);

/// Throws InputError with one located error.
[[noreturn]] void fail_at(const Location& location, std::string_view message);

/// Collects the errors and warnings of one run, each once.
class Diagnostics {
 public:
  /// Throws InputError once there are more errors than anyone would read.
  template <class... Arguments>
  void error(const Location& location, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add_error(location, fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  void warning(const Location& location, std::string_view message);

  /// Throws InputError with every error, if there is one.
  void throw_errors() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void add_error(const Location& location, std::string_view message);
  bool is_new(const Location& location, std::string_view message);

  std::vector<std::string> errors_, warnings_;
  std::set<std::string> seen_;
};

}  // namespace jrjc

#include "compiler/syntax/diagnostics.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "jrjc/error.h"

namespace jrjc {
namespace {

constexpr std::size_t max_messages = 20;

}  // namespace

std::string located_message(const Location& location, std::string_view severity, std::string_view message) {
  const std::size_t rest = std::min(message.find('\n'), message.size());
  return fmt::format("{}: {}: {}\n{}{}", to_string(location), severity, message.substr(0, rest),
                     excerpt(location), message.substr(rest));
}

void fail_at(const Location& location, std::string_view message) {
  throw InputError(located_message(location, "error", message));
}

bool Diagnostics::is_new(const Location& location, std::string_view message) {
  return seen_.insert(to_string(location).append(message)).second;
}

void Diagnostics::add_error(const Location& location, std::string_view message) {
  if (!is_new(location, message)) return;
  if (errors_.size() == max_messages) {
    errors_.push_back(fmt::format("Stopped after {} errors.", max_messages));
    throw_errors();
  }
  errors_.push_back(located_message(location, "error", message));
}

void Diagnostics::warning(const Location& location, std::string_view message) {
  if (warnings_.size() < max_messages && is_new(location, message)) {
    warnings_.push_back(located_message(location, "warning", message));
  }
}

void Diagnostics::throw_errors() const {
  if (!errors_.empty()) throw InputError(fmt::format("{}", fmt::join(errors_, "\n")));
}

}  // namespace jrjc

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "tests/compiler/sections.h"

namespace {

/// By line, without the excerpt.
std::multimap<int, std::string> messages_of(const jrjc::SourceFile& source) {
  std::istringstream text;
  try {
    text.str(fmt::format("{}", fmt::join(jrjc::check_source(source)->warnings(), "\n")));
  } catch (const jrjc::InputError& error) {
    text.str(error.what());
  }
  std::multimap<int, std::string> messages;
  std::string* message = nullptr;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with(source.name)) {
      message = &messages.emplace(std::stoi(line.substr(source.name.size() + 1)), line)->second;
    } else if (message != nullptr && line.find(" | ") != 6) {
      *message += line;
    }
  }
  return messages;
}

}  // namespace

TEST_CASE("each program gets the messages written in it, and no others") {
  int sections = 0;
  for (const auto& path : jrjc::testing::files_in("tests/compiler/check/programs")) {
    for (const auto& section : jrjc::testing::read_sections(path)) {
      auto messages = messages_of(section.source);
      for (const auto& expectation : section.expectations) {
        const auto found = messages.find(expectation.first);
        const std::string message = found == messages.end() ? "" : messages.extract(found).mapped();
        CHECK_MESSAGE(message.find(expectation.second) != std::string::npos, path.string(), ":",
                      expectation.first, ": expected '", expectation.second, "' in '", message, "'");
      }
      for (const auto& unexpected : messages) FAIL_CHECK(unexpected.second);
      ++sections;
    }
  }
  CHECK(sections > 30);
}

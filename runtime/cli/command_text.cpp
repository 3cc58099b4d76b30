#include "runtime/cli/command_text.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/ascii.h"

namespace jrjc::cli {
namespace {

constexpr std::array<std::string_view, 9> ignored_options{
    "--output",     "--report",           "--format",  "--table",       "--threads",
    "--checkpoint", "--checkpoint-every", "--compute", "--nuts-offload"};
constexpr std::array<std::string_view, 5> ignored_switches{"--json", "--all", "--quiet", "--force",
                                                           "--no-cache"};

std::string quoted(std::string_view word) {
  const auto is_plain = [](char character) {
    return is_alphanumeric(character) ||
           std::string_view("_-+=.,:/@%").find(character) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string text = "'";
  for (const char character : word)
    text += character == '\'' ? std::string(R"('\'')") : std::string(1, character);
  return text + "'";
}

}  // namespace

std::string command_text(std::span<const std::string> words) {
  std::string text = "jrjc";
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const std::string_view flag = word.substr(0, word.find('='));
    if (std::ranges::count(ignored_options, flag) > 0) {
      i += flag == word ? 1 : 0;
    } else if (std::ranges::count(ignored_switches, flag) == 0) {
      text += ' ' + quoted(word);
    }
  }
  return text;
}

}  // namespace jrjc::cli

#include "runtime/cli/terminal.h"

#include <sys/ioctl.h>
#include <cstdlib>
#include <string>

namespace jrjc::cli {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Terminal terminal_of(std::FILE* stream) {
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0) return {};
  const bool capable = !environment("TERM").empty() && environment("TERM") != "dumb";
  return {capable, capable && environment("NO_COLOR").empty(), size.ws_col};
}

void show(std::string_view text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

void show_line(std::string_view text) {
  std::string result;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (result.ends_with('\xC2') && byte >= 0x80 && byte < 0xA0) {
      result.back() = '?';
    } else {
      result += (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F ? '?' : character;
    }
  }
  show(result + '\n');
}

}  // namespace jrjc::cli

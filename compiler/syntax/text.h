#pragma once

// Source text is UTF-8 with any style of line end. Comments may hold any bytes at all.

#include <cstddef>
#include <string_view>

namespace jrjc::syntax {

/// Whether the byte at `position` is the last of a line end: LF, CRLF or CR.
inline bool ends_line(std::string_view text, std::size_t position) {
  return text[position] == '\n' || (text[position] == '\r' && text.substr(position + 1, 1) != "\n");
}

/// The bytes in the character at `position`. A byte that is not UTF-8 is a character of its own.
inline std::size_t character_size(std::string_view text, std::size_t position) {
  std::size_t size = 1;
  if (static_cast<unsigned char>(text[position]) < 0xC0U) return size;
  while (size < 4 && position + size < text.size() &&
         (static_cast<unsigned char>(text[position + size]) & 0xC0U) == 0x80U) {
    ++size;
  }
  return size;
}

/// The character, or `?` for one that a terminal would act on or could not show.
inline std::string_view printable(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character.front());
  if (character.size() == 1) return (lead < 0x20U && lead != '\t') || lead >= 0x7FU ? "?" : character;
  return lead == 0xC2U && static_cast<unsigned char>(character[1]) < 0xA0U ? "?" : character;
}

}  // namespace jrjc::syntax

#pragma once

// What <cctype> gives in the C locale. Its own functions follow the host's, where `I` need not become `i`.

namespace jrjc {

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr char to_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte;
}
constexpr bool is_letter(char byte) { return to_lower(byte) >= 'a' && to_lower(byte) <= 'z'; }
constexpr bool is_alphanumeric(char byte) { return is_letter(byte) || is_digit(byte); }

}  // namespace jrjc

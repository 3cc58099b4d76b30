#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace jrjc {

/// SHA-256 (FIPS 180-4) by the instructions that x86 has for it. LLVM's portable code takes a fifth of the
/// time to read large data.
class X86Sha256 {
 public:
  /// Nothing else may be used without it.
  static bool is_supported();

  X86Sha256();

  void update(std::string_view bytes);
  /// Of what has been added so far.
  [[nodiscard]] std::array<std::uint8_t, 32> result() const;

 private:
  std::array<std::uint32_t, 8> state_;
  std::uint64_t length_ = 0;
  /// Less than a block.
  std::string pending_;
};

}  // namespace jrjc

#pragma once

#include <memory>
#include <string>
#include <string_view>

struct SHA256state_st;

namespace jrjc {

/// SHA-256 of bytes that arrive in parts.
class Digest {
 public:
  Digest();
  ~Digest();

  Digest& add(std::string_view bytes);
  /// Of what has been added so far, in hexadecimal.
  [[nodiscard]] std::string text() const;

 private:
  std::unique_ptr<SHA256state_st> state_;
};

/// The hexadecimal SHA-256 digest of `bytes`.
std::string sha256(std::string_view bytes);

}  // namespace jrjc

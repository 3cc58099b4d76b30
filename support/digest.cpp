#include "support/digest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

namespace jrjc {

// OpenSSL's newer interface would load its providers first, which takes longer than most digests.
Digest::Digest() : state_(std::make_unique<SHA256_CTX>()) { SHA256_Init(state_.get()); }

Digest::~Digest() = default;

Digest& Digest::add(std::string_view bytes) {
  SHA256_Update(state_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Digest::text() const {
  SHA256_CTX finished = *state_;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256_Final(bytes.data(), &finished);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string sha256(std::string_view bytes) { return Digest().add(bytes).text(); }

}  // namespace jrjc

#include "support/digest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <variant>

#include "support/x86_sha256.h"

namespace jrjc {

struct Digest::State {
  std::variant<llvm::SHA256, X86Sha256> hash;
};

Digest::Digest() : state_(std::make_unique<State>()) {
  if (X86Sha256::is_supported()) state_->hash.emplace<X86Sha256>();
}

Digest::~Digest() = default;

Digest& Digest::add(std::string_view bytes) {
  std::visit([&](auto& hash) { hash.update(llvm::StringRef(bytes)); }, state_->hash);
  return *this;
}

std::string Digest::text() const {
  return llvm::toHex(std::visit([](auto& hash) { return hash.result(); }, state_->hash), true);
}

std::string sha256(std::string_view bytes) { return Digest().add(bytes).text(); }

}  // namespace jrjc

#include "support/digest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

namespace jrjc {

Digest::Digest() : state_(std::make_unique<llvm::SHA256>()) {}

Digest::~Digest() = default;

Digest& Digest::add(std::string_view bytes) {
  state_->update(llvm::StringRef(bytes));
  return *this;
}

std::string Digest::text() const { return llvm::toHex(state_->result(), true); }

std::string sha256(std::string_view bytes) { return Digest().add(bytes).text(); }

}  // namespace jrjc

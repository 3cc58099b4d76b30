#pragma once

#include <string>

#include "compiler/check/library.h"

namespace jrjc::testing {

/// The first overload of that name, or null.
inline const ast::Function* find_signature(const std::string& name) {
  static const auto overloads = library_signatures();
  for (const auto& overload : overloads) {
    if (overload.signature.name == name) return &overload.signature;
  }
  return nullptr;
}

}  // namespace jrjc::testing

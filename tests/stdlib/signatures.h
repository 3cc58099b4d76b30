#pragma once

#include <string>

#include "compiler/audit/distributions.h"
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

/// What the audit reads from a density's annotations.
inline const audit::Distribution* stated_facts(const ast::Function& density) {
  ast::Expression call;
  call.node = ast::Call{.name = density.name, .callee = {.function = &density}};
  return audit::find_distribution(call);
}

}  // namespace jrjc::testing

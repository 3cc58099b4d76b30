#include "compiler/syntax/ast.h"

namespace jrjc::ast {

Type unsized(const SizedType& type) {
  Type result{type.base, static_cast<int>(type.array_sizes.size())};
  for (const SizedType& slot : type.slots) result.slots.push_back(unsized(slot));
  result.is_complex = type.is_complex;
  return result;
}

}  // namespace jrjc::ast

#pragma once

#include <cstddef>
#include <string_view>

namespace jrjc::native {

template <class Pointer>
struct Entry {
  std::string_view name;
  Pointer function;
};

/// Null for an unknown name.
template <class Pointer, std::size_t Size>
Pointer look_up(const Entry<Pointer> (&table)[Size], std::string_view name) {
  for (const Entry<Pointer>& entry : table) {
    if (entry.name == name) return entry.function;
  }
  return nullptr;
}

}  // namespace jrjc::native

#pragma once

// Where C meets C++: arguments are checked on the way in, and exceptions become values on the way out.

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "jrjc/jrjc.h"
#include "support/host_boundary.h"

namespace jrjc::capi {

/// The exception that is being handled, as a value.
jrjc_error* current_error() noexcept;

/// For an `action` that is only a call of the C++ API, where every nanosecond counts.
template <class Action>
jrjc_error* error_of(const Action& action) {
  try {
    action();
    return nullptr;
  } catch (const ForcedUnwind&) {
    throw;
  } catch (...) {
    return current_error();
  }
}

template <class Action>
jrjc_error* guarded(const Action& action) {
  const LibraryScope scope;
  return error_of(action);
}

[[noreturn]] void refuse_null(const char* argument);

template <class T>
T& required(T* pointer, const char* argument) {
  if (pointer == nullptr) refuse_null(argument);
  return *pointer;
}

inline const char* text_of(const char* text, const char* argument) { return &required(text, argument); }
inline const char* text_or(const char* text, const char* otherwise) {
  return text != nullptr ? text : otherwise;
}

/// Null will do for no elements.
template <class T>
std::span<T> span_of(T* first, std::size_t size, const char* argument) {
  if (first == nullptr && size > 0) refuse_null(argument);
  return {first, size};
}

std::vector<std::filesystem::path> paths_of(const char* const* paths, std::size_t count);

/// Sets `*handle` to a new handle with what `make` returns, or to null if that throws.
template <class Handle, class Make>
jrjc_error* create(Handle** handle, const Make& make) {
  return guarded([&] {
    required(handle, "the place for the handle") = nullptr;
    *handle = new Handle{make()};
  });
}

/// Null past the last.
template <class Elements>
auto* element_at(const Elements& elements, std::size_t index) {
  return index < elements.size() ? &elements[index] : nullptr;
}

/// Whether a callback returned `JRJC_DONE`, and not `JRJC_REJECT`. Throws for anything else.
bool is_done(int outcome, std::string_view callback);

}  // namespace jrjc::capi

#include "runtime/model/stack_limit.h"

#include <pthread.h>

#include <algorithm>

namespace jrjc {
namespace {

constexpr std::uintptr_t most_recursion_bytes = 3 << 20;
/// For the entry's own frame, and for what the deepest call calls.
constexpr std::uintptr_t reserved_bytes = 384 << 10;

/// The lowest address of this thread's stack, or 1 if the system cannot tell.
[[gnu::noinline]] std::uintptr_t find_stack_end() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 1;
  void* end = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &end, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(end);
}

}  // namespace

std::uintptr_t recursion_limit() {
  static constinit thread_local std::uintptr_t end = 0;
  if (end == 0) end = find_stack_end();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const std::uintptr_t room = std::max(here - end, reserved_bytes) - reserved_bytes;
  // The reverse sweep of a recursion needs about as much again.
  return here - std::min(most_recursion_bytes, room / 2);
}

}  // namespace jrjc

#pragma once

#include <pthread.h>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>

#include "support/host_boundary.h"

namespace jrjc {

/// A thread whose stack holds the deepest program that the compiler accepts, whatever the host's limit. Start
/// it within a LibraryScope.
class AmpleThread {
 public:
  /// Throws RunError if the system has no thread to give.
  explicit AmpleThread(std::function<void()> work);
  AmpleThread(const AmpleThread&) = delete;
  AmpleThread& operator=(const AmpleThread&) = delete;
  ~AmpleThread();

  /// Waits for the work, and throws what it threw, or `thread_ended`.
  void join();

 private:
  std::function<void()> work_;
  const FloatEnvironment* host_environment_ = host_environment();
  std::exception_ptr failure_;
  pthread_t thread_{};
  bool joined_ = false;
};

/// The RunError that a thread of the library leaves behind when a callback ends it with a ForcedUnwind.
std::exception_ptr thread_ended();

template <class Work>
auto on_ample_stack(const Work& work) {
  const LibraryScope scope;
  std::optional<decltype(work())> result;
  AmpleThread([&] { result.emplace(work()); }).join();
  return std::move(result).value();
}

/// Calls `work` with 0 to `count - 1` on up to `threads` ample threads. If some calls throw, what the lowest
/// of them threw is thrown, so that the message does not depend on timing.
void in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

/// The cores that this process may run on.
std::size_t available_cores();

}  // namespace jrjc

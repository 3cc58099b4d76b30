#pragma once

// What changes hands when a thread passes from the host's code into the library's, and back: the
// floating-point environment, and whether `pthread_cancel` may act.

#include <cxxabi.h>
#include <cfenv>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

namespace jrjc {

/// What `pthread_cancel` and `pthread_exit` unwind a thread with. Python ends its daemon threads so, in their
/// next callback. The process aborts if it is swallowed or meets `noexcept`, so wherever a callback may run,
/// `catch (const ForcedUnwind&) { throw; }` goes before `catch (...)`.
using ForcedUnwind = __cxxabiv1::__forced_unwind;

/// A thread's rounding mode, traps, treatment of subnormals, and exception flags.
class FloatEnvironment {
 public:
#ifdef __x86_64__
  // `fegetenv` and `fesetenv` would take longer than a small model's gradient.
  static FloatEnvironment current() {
    // Apart, since one load of both would wait for all earlier work to finish.
    std::uint32_t sse = 0;
    std::uint16_t x87 = 0;
    asm volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87) : : "memory");
    FloatEnvironment now;
    now.sse_ = sse;
    now.x87_ = x87;
    return now;
  }
  /// The flags aside.
  [[nodiscard]] bool is_default() const { return (sse_ & ~sse_flags) == default_sse && x87_ == default_x87; }
#else
  static FloatEnvironment current();
  [[nodiscard]] bool is_default() const { return false; }
#endif

  void install() const;
  /// Installs the default in place of this, which must be the current one.
  void install_default() const;

 private:
#ifdef __x86_64__
  static constexpr std::uint32_t sse_flags = 0x3F, default_sse = 0x1F80;
  static constexpr std::uint16_t default_x87 = 0x37F;
  std::uint32_t sse_;
  std::uint16_t x87_;
#else
  std::fenv_t environment_;
#endif
};

/// While it lives, the thread rounds to nearest, keeps subnormals and traps nothing. It is all that an entry
/// point needs if it only computes, and takes a few nanoseconds.
class ArithmeticScope {
 public:
  ArithmeticScope() {
    const FloatEnvironment host = FloatEnvironment::current();
    if (!host.is_default()) [[unlikely]]
      enter();
  }
  ArithmeticScope(const ArithmeticScope&) = delete;
  ArithmeticScope& operator=(const ArithmeticScope&) = delete;
  ~ArithmeticScope() {
    if (host_) [[unlikely]]
      leave();
  }

 private:
  void enter();
  void leave();

  /// Unless it is the default.
  std::optional<FloatEnvironment> host_;
  const FloatEnvironment* outer_ = nullptr;
};

/// Opens every other entry point. It also defers `pthread_cancel`, which could otherwise act in a destructor
/// that closes a file or joins a thread. Scopes may nest.
class LibraryScope {
 public:
  LibraryScope();
  LibraryScope(const LibraryScope&) = delete;
  LibraryScope& operator=(const LibraryScope&) = delete;
  ~LibraryScope();

 private:
  ArithmeticScope arithmetic_;
  bool defers_cancellation_;
};

/// Calls `work` where the `pthread_cancel` that a LibraryScope has deferred may act, and lets it.
void allow_cancellation(const std::function<void()>& work);

/// Surrounds a call of the host's code, which so sees the floating-point environment that it called with.
class CallbackScope {
 public:
  CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();

 private:
  const FloatEnvironment* host_;
};

template <class Function, class... Arguments>
auto call_back(const Function& function, Arguments&&... arguments) {
  const CallbackScope scope;
  return function(std::forward<Arguments>(arguments)...);
}

/// `function`, called through `call_back`. An empty one stays empty.
template <class Result, class... Arguments>
std::function<Result(Arguments...)> as_callback(std::function<Result(Arguments...)> function) {
  if (!function) return {};
  return [function = std::move(function)](Arguments... arguments) {
    return call_back(function, std::forward<Arguments>(arguments)...);
  };
}

/// The environment that this thread's callbacks get, or null for the default. A thread of the library adopts
/// that of the thread that started it.
const FloatEnvironment* host_environment();
void adopt_host_environment(const FloatEnvironment* host);

}  // namespace jrjc

#include "support/host_boundary.h"

#include <pthread.h>

namespace jrjc {
namespace {

// Both are cleared while a callback that sees them runs, since it may call the library again.
constinit thread_local const FloatEnvironment* saved_environment = nullptr;
constinit thread_local bool is_cancellation_deferred = false;

/// Returns whether it was enabled.
bool enable_cancellation(bool enabled) {
  int before = 0;
  pthread_setcancelstate(enabled ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE, &before);
  return before == PTHREAD_CANCEL_ENABLE;
}

/// Returns whether it was enabled.
bool defer_cancellation() {
  const bool was_enabled = enable_cancellation(false);
  if (was_enabled) is_cancellation_deferred = true;
  return was_enabled;
}

void resume_cancellation() {
  is_cancellation_deferred = false;
  enable_cancellation(true);
}

}  // namespace

#ifdef __x86_64__

void FloatEnvironment::install() const {
  constexpr std::uint16_t x87_masks = 0x3F;
  // The x87 unit would trap on a flag that was raised while its trap was masked.
  if ((x87_ & x87_masks) != x87_masks) asm volatile("fnclex");
  asm volatile("ldmxcsr %0; fldcw %1" : : "m"(sse_), "m"(x87_) : "memory");
}

void FloatEnvironment::install_default() const {
  FloatEnvironment standard;
  // Changing a flag is what makes loading the register slow.
  standard.sse_ = default_sse | (sse_ & sse_flags);
  standard.x87_ = default_x87;
  standard.install();
}

#else

FloatEnvironment FloatEnvironment::current() {
  FloatEnvironment now;
  std::fegetenv(&now.environment_);
  return now;
}

void FloatEnvironment::install() const { std::fesetenv(&environment_); }
void FloatEnvironment::install_default() const { std::fesetenv(FE_DFL_ENV); }

#endif

void ArithmeticScope::enter() {
  const FloatEnvironment& host = host_.emplace(FloatEnvironment::current());
  outer_ = saved_environment;
  // Otherwise this scope is inside another, and what it found is the library's own.
  if (outer_ == nullptr) saved_environment = &host;
  host.install_default();
}

void ArithmeticScope::leave() {
  saved_environment = outer_;
  if (host_) host_->install();
}

LibraryScope::LibraryScope() : defers_cancellation_(defer_cancellation()) {}

LibraryScope::~LibraryScope() {
  if (defers_cancellation_) resume_cancellation();
}

void allow_cancellation(const std::function<void()>& work) {
  if (!is_cancellation_deferred) return work();
  struct Window {
    Window() { resume_cancellation(); }
    ~Window() { defer_cancellation(); }
  } const window;
  pthread_testcancel();
  work();
}

CallbackScope::CallbackScope() : host_(std::exchange(saved_environment, nullptr)) {
  if (host_ != nullptr) host_->install();
}

CallbackScope::~CallbackScope() {
  saved_environment = host_;
  // The callback may also have changed the environment itself.
  if (const FloatEnvironment left = FloatEnvironment::current(); !left.is_default()) left.install_default();
}

const FloatEnvironment* host_environment() { return saved_environment; }
void adopt_host_environment(const FloatEnvironment* host) { saved_environment = host; }

}  // namespace jrjc

#pragma once

#include <cstdint>
#include <memory>

namespace jrjc {

/// A stack for a program that recurses. The caller's will not do: nothing tells where a fibre's stack ends,
/// or even that it is one. Exceptions and forced unwinds pass from this stack to the caller's.
class RecursionStack {
 public:
  /// Throws std::bad_alloc if the system has no address space to give.
  RecursionStack();

  /// The address below which recursion must not take it.
  [[nodiscard]] std::uintptr_t limit() const;

  template <class Work>
  void run(Work work) {
    call_on(top(), &caller_top_, invoke<Work>, &work);
  }

  /// From within `run`: calls `work` on the caller's stack. An interpreter such as R takes any other for an
  /// overflow.
  template <class Work>
  void run_outside(Work work) {
    void* unused = nullptr;
    call_on(caller_top_, &unused, invoke<Work>, &work);
  }

 private:
  struct Unmap {
    void operator()(char* memory) const;
  };

  template <class Work>
  static void invoke(void* work) {
    (*static_cast<Work*>(work))();
  }

  /// Calls `function(argument)` on the stack that starts at `top`. `*left` is set to where the free part of
  /// the present stack starts.
  static void call_on(void* top, void** left, void (*function)(void*), void* argument);
  [[nodiscard]] void* top() const;

  std::unique_ptr<char, Unmap> memory_;
  void* caller_top_ = nullptr;
};

}  // namespace jrjc

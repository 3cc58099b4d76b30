#include "runtime/model/recursion_stack.h"

#include <sys/mman.h>

#include <new>

// An ordinary function that keeps its caller's stack in the frame pointer, and says so to the unwinder.
// `swapcontext` and Boost.Context start a new chain of frames, which no forced unwind can leave.
extern "C" void jrjc_call_on_stack(void* top, void** left, void (*function)(void*), void* argument);
asm(R"(
  .pushsection .text
  .p2align 4
  .globl jrjc_call_on_stack
  .hidden jrjc_call_on_stack
  .type jrjc_call_on_stack, %function
jrjc_call_on_stack:
  .cfi_startproc
)"
#if defined(__x86_64__)
    R"(
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rsp, (%rsi)
  mov %rdi, %rsp
  mov %rcx, %rdi
  call *%rdx
  leave
  .cfi_def_cfa %rsp, 8
  ret
)"
#elif defined(__aarch64__)
    R"(
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  str x29, [x1]
  mov sp, x0
  mov x0, x3
  blr x2
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  ret
)"
#else
#error "jrjc runs on x86-64 and AArch64"
#endif
    R"(
  .cfi_endproc
  .size jrjc_call_on_stack, . - jrjc_call_on_stack
  .popsection
)");

namespace jrjc {
namespace {

constexpr std::size_t recursion_bytes = 3 << 20;
/// The reverse sweep of a recursion needs about as much again, and the deepest call may call a solver. This
/// is address space only: a page takes memory once it is touched.
constexpr std::size_t stack_bytes = 8 << 20;
constexpr std::size_t guard_bytes = 64 << 10;

}  // namespace

RecursionStack::RecursionStack() {
  void* memory = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  memory_.reset(static_cast<char*>(memory));
  if (mprotect(memory, guard_bytes, PROT_NONE) != 0) throw std::bad_alloc();
}

void RecursionStack::Unmap::operator()(char* memory) const { munmap(memory, stack_bytes); }

void* RecursionStack::top() const { return memory_.get() + stack_bytes; }

std::uintptr_t RecursionStack::limit() const {
  return reinterpret_cast<std::uintptr_t>(top()) - recursion_bytes;
}

void RecursionStack::call_on(void* top, void** left, void (*function)(void*), void* argument) {
  jrjc_call_on_stack(top, left, function, argument);
}

}  // namespace jrjc

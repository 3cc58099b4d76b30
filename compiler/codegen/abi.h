#pragma once

// What generated code and its host agree on.

#include <array>
#include <atomic>
#include <cstdint>

#include "compiler/ir/ir.h"
#include "stdlib/native/natives.h"

namespace jrjc::abi {

/// Memory that keeps its capacity between evaluations, so that only the first ones allocate. A scalar global
/// is kept in `length`.
struct Buffer {
  void* data = nullptr;
  std::int64_t length = 0;
  std::int64_t capacity = 0;
};

class Host;

struct Context {
  Buffer* globals = nullptr;
  double target = 0;
  /// Of the last failure or printing: the message, and the bits of its values.
  std::int64_t message = 0;
  std::array<std::int64_t, ir::max_message_values> values{};
  const std::atomic<bool>* interrupt = nullptr;
  /// `length` is the top of the stack.
  Buffer tape;
  /// Recursion stops before the stack grows below this address.
  std::uintptr_t stack_limit = 0;
  Host* host = nullptr;
};

/// `Context::message` when the interrupt flag stopped the code.
inline constexpr std::int64_t interrupted = -1;

/// Every function. `frame` holds its working memory, and starts empty. Each argument points to a buffer's
/// elements, or to its `Buffer` if it is resizable. Returns false after a failure.
using Function = bool (*)(Context* context, Buffer* frame, void* const* arguments);

/// A call of a native function of containers.
struct NativeCall {
  const native::BlockFunction* function;
  native::Operand* operands;
  std::int64_t is_reverse;
  std::int64_t message;
  /// Of a solver, with a frame for each.
  Function callback;
  Function pullback;
  Function coupled;
  Buffer* frames;
};

/// The services that generated code calls. None throws; those that return false have recorded why. A thread
/// that ends inside a callback unwinds through those that are not `noexcept`.
class Host {
 public:
  virtual ~Host() = default;

  /// Gives the buffer room for `count` elements, of which the first `kept` keep their values.
  virtual bool grow(Buffer& buffer, std::int64_t count, std::int64_t kept) noexcept = 0;
  /// Makes `frame.data` point to `count` empty buffers.
  virtual bool make_frame(Buffer& frame, std::int64_t count) noexcept = 0;
  /// Prints `Context::message`.
  virtual bool say() = 0;
  virtual bool has_input(std::int64_t input) noexcept = 0;
  virtual bool read_input(std::int64_t input, void* values, const std::int64_t* shape,
                          std::int64_t rank) noexcept = 0;
  virtual Random* random() noexcept = 0;
  virtual bool call_native(const NativeCall& call) = 0;
};

/// The prefixes of the symbols of native functions, and of the host's services.
inline constexpr const char* scalar_prefix = "jrjc.scalar.";
inline constexpr const char* vector_prefix = "jrjc.vector.";
inline constexpr const char* random_prefix = "jrjc.random.";
inline constexpr const char* block_prefix = "jrjc.block.";
inline constexpr const char* host_prefix = "jrjc.host.";

}  // namespace jrjc::abi

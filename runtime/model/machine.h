#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runtime/model/compile_model.h"
#include "runtime/model/host_calls.h"
#include "runtime/model/recursion_stack.h"
#include "runtime/model/working_memory.h"
#include "support/host_boundary.h"

namespace jrjc {

class Digest;

/// Runs a module's compiled functions on one thread, as their host.
class Machine : abi::Host {
 public:
  /// It sees `globals`, if any are given, but owns only those that its own calls define.
  Machine(const ir::Module& module, const ModelOptions& options, std::span<const abi::Buffer> globals = {});
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  /// What the next calls read, draw from, and add what they read to. Each may be null.
  const DataSource* inputs = nullptr;
  Random* stream = nullptr;
  Digest* digest = nullptr;

  /// A compiled function, with the working memory that it has here.
  struct Routine {
    abi::Function code = nullptr;
    abi::Buffer frame;
  };

  /// Returns false if the program rejects. Throws InputError if it faults.
  bool run(Routine& routine, std::initializer_list<const double*> arguments) {
    if (context_.interrupt->load(std::memory_order_relaxed)) interrupt();
    context_.target = 0;
    context_.tape.length = 0;
    const auto* buffers = const_cast<void* const*>(reinterpret_cast<const void* const*>(arguments.begin()));
    return (stack_ ? run_recursive(routine, buffers) : routine.code(&context_, &routine.frame, buffers)) ||
           fail();
  }

  [[nodiscard]] double target() const { return context_.target; }
  /// Why the last call that failed did so, with its place in the source.
  [[nodiscard]] std::string failure(std::string_view severity) const;
  [[nodiscard]] std::span<const abi::Buffer> globals() const { return globals_; }

 private:
  struct SolverCall;

  [[noreturn]] static void interrupt();
  bool run_recursive(Routine& routine, void* const* buffers);
  bool fail();
  template <class Action>
  void on_host_stack(const Action& action) {
    stack_ ? stack_->run_outside(action) : action();
  }
  bool call_host_function(const abi::NativeCall& call);
  [[nodiscard]] std::string message_text() const;
  /// Holds back what `action` throws until the compiled code has returned, unless it ends the thread.
  template <class Action>
  bool shield(const Action& action) {
    try {
      return action();
    } catch (const ForcedUnwind&) {
      throw;
    } catch (...) {
      thrown_ = std::current_exception();
      return false;
    }
  }
  bool run_shares(const abi::NativeCall& call);
  bool run_share(const abi::NativeCall& call, std::int64_t number);
  template <class Element>
  void read(const ir::Input& input, std::span<const std::int64_t> shape, Element* values);

  bool grow(abi::Buffer& buffer, std::int64_t count, std::int64_t kept) noexcept override;
  bool make_frame(abi::Buffer& frame, std::int64_t count) noexcept override;
  bool say() override;
  bool has_input(std::int64_t input) noexcept override;
  bool read_input(std::int64_t input, void* values, const std::int64_t* shape,
                  std::int64_t rank) noexcept override;
  Random* random() noexcept override { return stream; }
  bool call_native(const abi::NativeCall& call) override;

  const ir::Module& module_;
  const ModelOptions& options_;
  std::vector<abi::Buffer> globals_;
  WorkingMemory memory_;
  HostCalls host_calls_;
  /// Only a program that recurses has one.
  std::optional<RecursionStack> stack_;
  abi::Context context_;
  std::exception_ptr thrown_;
  /// The line that is being printed, and the text said or returned by a native for the last failure.
  std::string line_, failure_text_;

  /// For the shares of loops: one for each thread that may take some.
  std::vector<std::unique_ptr<Machine>> workers_;
  std::vector<double> share_targets_;
  // Of a worker.
  bool is_worker_ = false;
  bool has_solver_failure_ = false;
  std::size_t failed_share_ = 0;
  std::map<abi::Function, Routine> share_routines_;
  std::vector<void*> share_arguments_;
};

}  // namespace jrjc

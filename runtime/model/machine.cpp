#include "runtime/model/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "compiler/syntax/diagnostics.h"
#include "jrjc/error.h"
#include "runtime/model/read_declared.h"
#include "stdlib/native/host.h"
#include "stdlib/native/solvers.h"
#include "support/digest.h"
#include "support/memory.h"
#include "support/solver_failures.h"

namespace jrjc {
namespace {

using Role = ir::Message::Role;

const std::atomic<bool> never_interrupted = false;

template <class Element>
std::string_view bytes_of(std::span<Element> elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()};
}

/// Copies each matrix from rows to columns, in bands of rows that stay in the cache.
template <class Element>
void transpose_each(std::span<const Element> by_rows, Element* by_columns, std::size_t rows,
                    std::size_t columns) {
  constexpr std::size_t band = 64;
  for (std::size_t start = 0; start < by_rows.size(); start += rows * columns) {
    for (std::size_t first = 0; first < rows; first += band) {
      for (std::size_t column = 0; column < columns; ++column) {
        for (std::size_t row = first; row < std::min(first + band, rows); ++row)
          by_columns[start + column * rows + row] = by_rows[start + row * columns + column];
      }
    }
  }
}

bool recurses(const ir::Module& module) {
  for (const ir::Function& function : module.functions) {
    for (ir::Value value = 0; value < function.size(); ++value) {
      if (function[value].op == ir::Op::HasStack) return true;
    }
  }
  return false;
}

}  // namespace

/// The callbacks of one call of a solver.
struct Machine::SolverCall {
  abi::Context* context;
  const abi::NativeCall& call;
  std::int64_t states;
  double* weights;
  /// A solver may go on after a callback has rejected, and then what that said must go.
  std::string& rejection_text;

  template <abi::Function abi::NativeCall::* Function, int Frame>
  static bool value(void* self, double time, const double* state, const double* arguments,
                    const double* constants, double* result) {
    const auto& solver = *static_cast<SolverCall*>(self);
    const std::array<const void*, 5> buffers = {result, &time, state, arguments, constants};
    return solver.proceed(solver.call.*Function, Frame, buffers.data());
  }

  static bool pullback(void* self, double time, const double* state, const double* arguments,
                       const double* constants, double* result, const double* weights, double* state_adjoints,
                       double* argument_adjoints) {
    const auto& solver = *static_cast<SolverCall*>(self);
    // The reverse sweep consumes the result's adjoints. They have just been stored one at a time, and a wider
    // load, such as `memmove` makes, would wait for them to reach the cache.
    const volatile double* each = weights;
    for (std::int64_t i = 0; i < solver.states; ++i) solver.weights[i] = each[i];
    const std::array<const void*, 8> buffers = {solver.weights, state_adjoints, argument_adjoints, result,
                                                &time,          state,          arguments,         constants};
    return solver.proceed(solver.call.pullback, 1, buffers.data());
  }

  bool proceed(abi::Function function, int frame, const void* const* buffers) const {
    rejection_text.clear();
    if (!context->interrupt->load(std::memory_order_relaxed))
      return function(context, call.frames + frame, const_cast<void* const*>(buffers));
    context->message = abi::interrupted;
    return false;
  }
};

Machine::Machine(const ir::Module& module, const ModelOptions& options, std::span<const abi::Buffer> globals)
    : module_(module), options_(options), globals_(globals.begin(), globals.end()) {
  globals_.resize(module.globals.size());
  context_.globals = globals_.data();
  context_.interrupt = options.interrupt != nullptr ? options.interrupt : &never_interrupted;
  context_.host = this;
  if (recurses(module)) context_.stack_limit = stack_.emplace().limit();
}

bool Machine::run_recursive(Routine& routine, void* const* buffers) {
  bool succeeded = false;
  stack_->run([&] { succeeded = routine.code(&context_, &routine.frame, buffers); });
  return succeeded;
}

void Machine::interrupt() { throw Interrupted(); }

bool Machine::fail() {
  failure_text_.swap(line_);
  line_.clear();
  memory_.release(0);
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  if (context_.message == abi::interrupted) throw Interrupted();
  if (module_.messages[static_cast<std::size_t>(context_.message)].role == Role::Fault)
    throw InputError(failure("error"));
  return false;
}

std::string Machine::message_text() const {
  const ir::Message& message = module_.messages[static_cast<std::size_t>(context_.message)];
  const bool is_printed = message.role == Role::Fragment || message.role == Role::Line;
  std::string text = message.pieces[0];
  for (std::size_t position = 0; position < message.is_integer.size(); ++position) {
    const std::int64_t bits = context_.values.at(position);
    const auto real = std::bit_cast<double>(bits);
    // Stan prints six digits. A failure shows all, since the last may be the one at fault.
    text += message.is_integer[position] ? std::to_string(bits)
            : std::isnan(real)           ? "nan"
            : is_printed                 ? fmt::format("{:g}", real)
                                         : fmt::format("{}", real);
    text += message.pieces[position + 1];
  }
  return text;
}

std::string Machine::failure(std::string_view severity) const {
  const ir::Message& message = module_.messages[static_cast<std::size_t>(context_.message)];
  const std::string text =
      (message.subject.empty() ? "" : message.subject + ": ") + failure_text_ + message_text();
  return message.location.file ? located_message(message.location, severity, text) : text;
}

bool Machine::grow(abi::Buffer& buffer, std::int64_t count, std::int64_t kept) noexcept {
  return shield([&] { return memory_.grow(buffer, count, kept); });
}

bool Machine::make_frame(abi::Buffer& frame, std::int64_t count) noexcept {
  return shield([&] {
    memory_.make_frame(frame, count);
    return true;
  });
}

bool Machine::say() {
  return shield([&] {
    line_ += message_text();
    if (module_.messages[static_cast<std::size_t>(context_.message)].role != Role::Line) return true;
    if (options_.print) on_host_stack([&] { call_back(options_.print, line_); });
    line_.clear();
    return true;
  });
}

bool Machine::has_input(std::int64_t input) noexcept {
  const std::string& name = module_.inputs[static_cast<std::size_t>(input)].name;
  return shield([&] { return inputs->contains(name) || inputs->contains(name.substr(0, name.find('.'))); });
}

template <class Element>
void Machine::read(const ir::Input& input, std::span<const std::int64_t> shape, Element* values) {
  const std::int64_t count = std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  const auto size = static_cast<std::size_t>(count);
  const auto by_rows = std::make_unique_for_overwrite<Element[]>(input.has_matrices ? size : 0);
  const std::span<Element> elements(input.has_matrices ? by_rows.get() : values, size);
  if (input.has_matrices) prefer_huge_pages(elements.data(), elements.size_bytes());
  read_declared(*inputs, input, shape, elements);
  if (digest != nullptr) digest->add(input.name).add(bytes_of(shape)).add(bytes_of(elements));
  if (input.has_matrices)
    transpose_each<Element>(elements, values, static_cast<std::size_t>(shape[shape.size() - 2]),
                            static_cast<std::size_t>(shape.back()));
}

bool Machine::read_input(std::int64_t input, void* values, const std::int64_t* shape,
                         std::int64_t rank) noexcept {
  return shield([&] {
    const ir::Input& declared = module_.inputs[static_cast<std::size_t>(input)];
    const std::span sizes(shape, static_cast<std::size_t>(rank));
    if (declared.is_integer) {
      read(declared, sizes, static_cast<std::int64_t*>(values));
    } else {
      read(declared, sizes, static_cast<double*>(values));
    }
    return true;
  });
}

bool Machine::call_host_function(const abi::NativeCall& call) {
  const Location& location = module_.messages[static_cast<std::size_t>(call.message)].location;
  std::optional<std::string> rejection;
  on_host_stack([&] { rejection = host_calls_.run(call, options_, location); });
  if (!rejection) return true;
  context_.message = call.message;
  line_ = *std::move(rejection);
  return false;
}

bool Machine::call_native(const abi::NativeCall& call) {
  return shield([&] {
    if (HostCalls::handles(call)) return call_host_function(call);
    if (call.function == &native::shares) return run_shares(call);
    const std::size_t mark = memory_.taken();
    const std::int64_t states = call.operands[0].rows;
    SolverCall solver{&context_, call, states, call.pullback != nullptr ? memory_.take(states) : nullptr,
                      line_};
    const native::Callback callback{
        &solver, SolverCall::value<&abi::NativeCall::callback, 0>,
        call.pullback != nullptr ? SolverCall::pullback : nullptr,
        call.coupled != nullptr ? SolverCall::value<&abi::NativeCall::coupled, 2> : nullptr};
    const native::BlockCall block{call.operands, &memory_, call.callback != nullptr ? &callback : nullptr};
    const char* problem = nullptr;
    if (call.is_reverse != 0) {
      call.function->reverse(block);
    } else {
      problem = call.function->forward(block);
    }
    memory_.release(mark);
    if (problem != nullptr && problem != std::string_view(native::callback_failed)) {
      context_.message = call.message;
      line_ = problem;
      has_solver_failure_ = native::is_solver_failure(problem);
      if (has_solver_failure_ && !is_worker_) SolverFailures::note();
    }
    return problem == nullptr && !thrown_;
  });
}

}  // namespace jrjc

#pragma once

// The functions that the library declares `@native`, as generated code calls them. None of them throws.

#include <cstdint>
#include <string_view>

#include "support/random.h"

namespace jrjc::native {

/// A function of scalars with no effects, defined for every input (NaN outside its domain). Integers are
/// passed and returned as doubles.
using ScalarFunction = double (*)(const double* arguments);

/// A `_rng` function of scalars. Its caller in the library has checked the arguments.
using RandomFunction = double (*)(Random* random, const double* arguments);

/// A dense column-major block. A vector or a one-dimensional array has one column, a row vector one row, and
/// a scalar one of each. Integers arrive as doubles.
struct Operand {
  double* values;
  /// Null for an input that needs no derivative, and for everything when no gradient is being taken. The
  /// forward sweep may only test it against null.
  double* adjoints;
  std::int64_t rows;
  std::int64_t columns;
};

/// A user function compiled for a solver to call. `arguments` and `constants` are the solver's own operands,
/// passed through unchanged. Both calls return false if the function rejected or faulted; the solver must
/// then stop and return `callback_failed`.
struct Callback {
  void* context;
  /// Writes f(time, state) to `result`.
  bool (*value)(void* context, double time, const double* state, const double* arguments,
                const double* constants, double* result);
  /// Also adds weights' df/dstate to `state_adjoints` and weights' df/darguments to `argument_adjoints`.
  bool (*pullback)(void* context, double time, const double* state, const double* arguments,
                   const double* constants, double* result, const double* weights, double* state_adjoints,
                   double* argument_adjoints);
  /// Null, or `value` for the coupled state of an `OdeSystem`.
  bool (*coupled)(void* context, double time, const double* state, const double* arguments,
                  const double* constants, double* result) = nullptr;
};

inline constexpr const char* callback_failed = "the function given to the solver failed";

/// Working memory that outlives the call, so that repeated evaluations allocate nothing.
class Scratch {
 public:
  virtual ~Scratch() = default;
  /// `count` doubles of unspecified value, valid until the native function returns.
  virtual double* take(std::int64_t count) = 0;
};

struct BlockCall {
  /// The outputs, then the inputs. They never overlap.
  const Operand* operands;
  Scratch* scratch;
  /// Null unless the function is a solver.
  const Callback* callback;
};

/// A function of containers, with its adjoint.
struct BlockFunction {
  /// How many of the operands, from the first, are written.
  int outputs;
  /// Writes every element of the outputs. Returns null, or a string literal that says why the point is
  /// rejected.
  const char* (*forward)(const BlockCall& call);
  /// Given all values as `forward` left them and the outputs' adjoints, which it may overwrite, adds to the
  /// inputs' adjoints. Null where the outputs are piecewise constant.
  void (*reverse)(const BlockCall& call);
};

/// Each returns null for an unknown name.
ScalarFunction find_scalar_function(std::string_view name);
RandomFunction find_random_function(std::string_view name);
const BlockFunction* find_block_function(std::string_view name);

}  // namespace jrjc::native

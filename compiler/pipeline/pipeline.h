#pragma once

// A program is compiled in two steps. The first makes the functions that bind the data. Once they have run,
// the second makes the rest, and may look at what they left.

#include "compiler/codegen/generate.h"
#include "compiler/ir/bound_data.h"
#include "compiler/lower/lower.h"

namespace jrjc {

struct PipelineOptions {
  /// Off, `Entry::Density` is dropped.
  bool value = true;
  bool gradient = true;
  bool optimize = true;
  bool collapse = true;
};

struct StagedProgram : LoweredProgram {
  /// The functions to run, in order, when the data are bound and when a member is selected. `Entry::Setup` is
  /// among them.
  std::vector<std::size_t> at_bind, at_select;
  /// The density as it was lowered, failing at the first term that is not finite.
  std::size_t explanation = 0;
  /// The gradient before the passes that finish it, if there is one.
  std::optional<std::size_t> differentiable_gradient;
  /// Whether `Entry::Gradient` sets its result, which it does if the dimension is a constant. Otherwise it
  /// adds.
  bool gradient_clears = false;
  /// What is compiled at once, in each step.
  std::vector<codegen::Unit> binding_units, units;
};

/// Compiles a tiny function, which makes LLVM set up what every later one needs.
void prepare_code_generator();

/// The first step, for a program that has a `Density`.
StagedProgram stage_program(LoweredProgram lowered, const PipelineOptions& options);

/// The second step. It may add tables to `data`, which the code then needs as globals.
void finish_program(StagedProgram& program, ir::BoundData& data, const PipelineOptions& options);

enum class SecondOrder : std::uint8_t { HessianProduct, DependenceTrace };

/// In `module`, which is a copy of a finished program's, turns the gradient into that function of
/// `autodiff/second_order.h`. Nothing if there is no rule for it.
std::optional<codegen::Unit> make_second_order(ir::Module& module, std::size_t differentiable_gradient,
                                               SecondOrder which, const PipelineOptions& options);

/// How many points the function of `make_batch` takes: enough that a function of vectors keeps busy.
inline constexpr std::size_t batch_size = 32;

/// Roughly how many points must be evaluated in batches to repay compiling for them. `index` is a finished
/// program's density or gradient.
double fewest_batched_points(const ir::Module& module, std::size_t index);

/// In a copy of the module, turns that into the function of `passes/batch.h`, with a point in each vector
/// lane. Nothing if it cannot run so, or would gain too little.
std::optional<codegen::Unit> make_batch(ir::Module& module, std::size_t index);

}  // namespace jrjc

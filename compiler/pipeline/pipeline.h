#pragma once

#include "compiler/codegen/generate.h"
#include "compiler/lower/lower.h"

namespace jrjc {

struct PipelineOptions {
  bool value = true;
  bool gradient = true;
  bool optimize = true;
};

/// A program in its final IR.
struct StagedProgram : LoweredProgram {
  /// The functions to run, in order, when the data are bound and when a member is selected. `Entry::Setup` is
  /// among them.
  std::vector<std::size_t> at_bind, at_select;
  /// The density as it was lowered, failing at the first term that is not finite.
  std::size_t explanation = 0;
  /// What is compiled at once.
  std::vector<codegen::Unit> units;
};

/// Optimises and differentiates a program that has a `Density`. That entry is dropped unless `value` is asked
/// for.
StagedProgram run_pipeline(LoweredProgram lowered, const PipelineOptions& options);

}  // namespace jrjc

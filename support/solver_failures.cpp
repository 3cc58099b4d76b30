#include "support/solver_failures.h"

namespace jrjc {
namespace {

/// A step's evaluators belong to kernels, moves and families, which need not know of solvers.
thread_local std::uint64_t failures_on_thread = 0;

}  // namespace

void SolverFailures::note() { ++failures_on_thread; }

std::uint64_t SolverFailures::noted() { return failures_on_thread; }

}  // namespace jrjc

#pragma once

#include "stdlib/native/ode_system.h"

namespace jrjc::native {

/// Where a solver has got to.
struct OdeProgress {
  double time;
  /// How many of the times have been recorded.
  Index recorded = 0;
  /// Why the point is rejected, if it is.
  const char* failure = nullptr;
};

/// Advances `coupled` from the initial time with Dormand and Prince's method, for as long as accuracy limits
/// its steps and stability does not. Such steps are several times cheaper than those of an implicit method.
OdeProgress advance_until_stiff(const OdeSystem& system, Scratch& scratch, double* coupled);

}  // namespace jrjc::native

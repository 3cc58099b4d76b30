#pragma once

#include "jrjc/sample.h"

namespace jrjc {

/// The callbacks as a run must call them, from within a LibraryScope: each in the host's floating-point
/// environment, and with `on_progress` as the place where `pthread_cancel` acts.
Callbacks across_boundary(Callbacks callbacks);

}  // namespace jrjc

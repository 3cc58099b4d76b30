#include "runtime/diagnostics/summary.h"

#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// Which values of a real are sure to leave the point without a finite density.
enum class Harm : std::uint8_t { None, IfNan, IfNotFinite };

/// For each value, following arithmetic to the target and, if `counts_checks`, to checks that reject.
std::vector<Harm> find_harm(const Module& module, const Function& function, bool counts_checks);

/// The real that the condition requires to be a number, or to be finite. `none` for any other condition.
std::pair<Value, Harm> guarded_by(const Function& function, Value condition);

}  // namespace jrjc::ir

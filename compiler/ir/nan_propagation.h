#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// When the point is sure to be rejected, by what a real turns out to be.
enum class Rejected : std::uint8_t { Never, IfNan, IfNotFinite };

/// For each value, following arithmetic to the target and, if `counts_checks`, to checks that reject. For
/// a check in a branch, what that branch alone shows of the real that it guards.
std::vector<Rejected> find_rejections(const Module& module, const Function& function, bool counts_checks);

/// The real that the condition requires to be a number, or to be finite. `none` for any other condition.
std::pair<Value, Rejected> guarded_by(const Function& function, Value condition);

}  // namespace jrjc::ir

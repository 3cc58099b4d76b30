#pragma once

#include <functional>

#include "compiler/ir/builder.h"

namespace jrjc::autodiff {

/// What the operand at `position` of the pure instruction `value` receives from its `adjoint`. `primal` gives
/// the forward sweep's values. `is_finite` says that no gradient is wanted unless `value` is finite.
ir::Value pull_back(ir::Builder& builder, ir::Value value, std::size_t position, ir::Value adjoint,
                    bool is_finite, const std::function<ir::Value(ir::Value)>& primal);

}  // namespace jrjc::autodiff

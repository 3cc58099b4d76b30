#pragma once

#include <functional>

#include "compiler/ir/builder.h"

namespace jrjc::autodiff {

/// What the operand at `position` of the pure instruction `value` receives from its `adjoint`. `primal` gives
/// the forward sweep's values.
ir::Value pull_back(ir::Builder& builder, ir::Value value, std::size_t position, ir::Value adjoint,
                    const std::function<ir::Value(ir::Value)>& primal);

}  // namespace jrjc::autodiff

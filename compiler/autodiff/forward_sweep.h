#pragma once

#include <functional>
#include <span>
#include <vector>

#include "compiler/ir/builder.h"

namespace jrjc::autodiff {

/// Forward mode, in place, over a function `(gradient, point)`: beside each real that depends on the point
/// and reaches the gradient, it computes a tangent. Each such buffer has a twin for its elements' tangents.
/// A derived class says what a tangent is. The constant zero stands for none.
class ForwardSweep {
 public:
  ForwardSweep(ir::Module& module, ir::Function& function);
  virtual ~ForwardSweep() = default;

  /// Makes the function `(gradient's tangents, gradient, point, point's tangents)`. Returns false, and leaves
  /// it unusable, if it calls something that has no rule.
  bool run();

 protected:
  /// An operand of a native function. Where there is no such buffer, a value is `none`.
  struct Matrix {
    ir::Value values, tangents, adjoints, adjoint_tangents, rows, columns;
  };

  /// The tangent of a pure instruction.
  virtual ir::Value derive(ir::Builder& b, ir::Value value) = 0;
  virtual void accumulate(ir::Builder& b, ir::Value tangents, ir::Value index, ir::Value tangent) = 0;
  /// Follows a `NativeBlock` or a `NativeAdjoint`. Returns false if there is no rule.
  virtual bool derive_native(ir::Builder& b, ir::Value call, std::span<const Matrix> operands) = 0;

  [[nodiscard]] bool has_tangent(ir::Value value) const {
    return value < tangents_.size() && tangents_[value] != ir::none;
  }
  ir::Value tangent(ir::Value value) { return has_tangent(value) ? tangents_[value] : function_.real(0); }
  /// The operands of a pure instruction through which a tangent arrives.
  [[nodiscard]] std::vector<std::size_t> inputs_of(ir::Value value) const;

  ir::Module& module_;
  ir::Function& function_;

 private:
  void find_activity();
  void sweep(ir::Block& block);
  void follow(ir::Builder& b, ir::Value value);
  void follow_native(ir::Builder& b, ir::Value call);

  std::vector<bool> active_;
  std::vector<ir::Value> tangents_;
  bool has_rules_ = true;
};

}  // namespace jrjc::autodiff

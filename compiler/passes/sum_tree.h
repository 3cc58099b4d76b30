#pragma once

#include <functional>

#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"

namespace jrjc::passes {

/// An operand of `user` as a sum of constant multiples of terms. It looks only through values of the user's
/// block that have no other use.
class SumTree {
 public:
  SumTree(const ir::Function& function, const ir::Layout& layout, const std::vector<std::uint32_t>& uses,
          ir::Value user)
      : function_(function), layout_(layout), uses_(uses), user_(user) {}

  void for_each_term(ir::Value value, double factor, const std::function<void(ir::Value, double)>& visit,
                     int depth = 0) const;

  /// The sum with the terms that are not chosen left out, or `none` if none is.
  ir::Value rebuild(ir::Builder& builder, ir::Value value, const std::function<bool(ir::Value)>& chosen,
                    int depth = 0) const;

 private:
  [[nodiscard]] bool is_inner(ir::Value value, int depth) const;

  const ir::Function& function_;
  const ir::Layout& layout_;
  const std::vector<std::uint32_t>& uses_;
  ir::Value user_;
};

/// Every `AddTarget`.
std::vector<ir::Value> target_additions(const ir::Function& function);

}  // namespace jrjc::passes

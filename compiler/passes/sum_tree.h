#pragma once

#include <functional>

#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"

namespace jrjc::passes {

/// An operand of `user` as a sum of constant multiples of terms. It looks only through values of the user's
/// block that have no other use.
class SumTree {
 public:
  /// Which additions and subtractions it takes apart.
  enum class Sums : std::uint8_t { All, Relaxed };

  SumTree(const ir::Function& function, const ir::Layout& layout, const std::vector<std::uint32_t>& uses,
          ir::Value user, Sums sums = Sums::All)
      : function_(function), layout_(layout), uses_(uses), user_(user), sums_(sums) {}

  void for_each_term(ir::Value value, double factor, const std::function<void(ir::Value, double)>& visit,
                     int depth = 0) const;

  /// The sum with the terms that are not chosen left out, or `none` if none is. The others round as they did.
  ir::Value rebuild(ir::Builder& builder, ir::Value value, const std::function<bool(ir::Value)>& chosen,
                    double factor = 1, int depth = 0) const;

 private:
  /// The factor of the node's first operand, if the node is taken apart. `factor` is its own.
  [[nodiscard]] std::optional<double> inner_factor(ir::Value value, double factor, int depth) const;

  const ir::Function& function_;
  const ir::Layout& layout_;
  const std::vector<std::uint32_t>& uses_;
  ir::Value user_;
  Sums sums_;
};

/// Every `AddTarget`.
std::vector<ir::Value> target_additions(const ir::Function& function);

}  // namespace jrjc::passes

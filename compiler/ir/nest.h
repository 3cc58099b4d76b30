#pragma once

// Arrays with an element for each iteration of a nest of loops: how a value made in one sweep over the loops
// reaches a later sweep.

#include <functional>
#include <optional>
#include <unordered_map>

#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"

namespace jrjc::ir {

/// The count of a loop, or a guess where it is not a constant.
std::int64_t likely_count(const Function& function, Value loop);

/// How often the instruction runs in one call, if every branch around it is taken.
double likely_runs(const Function& function, const Layout& layout, Value value);

class Nests {
 public:
  Nests(const Module& module, const Function& function, const Layout& layout)
      : module_(module), function_(function), layout_(layout) {}

  /// The loops around `value` that are `root` or within it, outermost first, if all are counted and their
  /// counts are known before `root`.
  [[nodiscard]] std::optional<std::vector<Value>> loops_around(Value value, Value root) const;

  /// Puts last the loop that is likeliest to be vectorised, so that its elements are adjacent.
  void order_for_access(std::vector<Value>& loops);

 private:
  const Module& module_;
  const Function& function_;
  const Layout& layout_;
  std::unordered_map<Value, bool> is_parallel_;
};

/// Gives a value of the loops in the place where code is being built.
using Rename = std::function<Value(Value)>;

/// The array's size. It is past `max_elements` where the product would be.
Value nest_size(Builder& builder, const std::vector<Value>& loops, const Rename& rename);
Value nest_position(Builder& builder, const std::vector<Value>& loops, const Rename& rename);

/// Instructions to be placed around others, all at once.
class Insertions {
 public:
  Block& before(Value value) { return before_[value]; }
  Block& after(Value value) { return after_[value]; }
  /// Places those that belong in `block` or within it.
  void apply(Function& function, Block& block);

 private:
  std::unordered_map<Value, Block> before_, after_;
};

}  // namespace jrjc::ir

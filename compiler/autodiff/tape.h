#pragma once

#include <unordered_map>
#include <vector>

#include "compiler/ir/nest.h"

namespace jrjc::autodiff {

/// The differentiation of one block, while its reverse code is being built.
struct Sweep {
  /// The loop or branch that the block belongs to.
  ir::Value owner = ir::none;
  /// A taped block's reverse code is a block of its own, run later. Otherwise it follows in the same block,
  /// where all the forward values are still at hand.
  bool is_taped = false;
  /// What ends the forward block, and the two parts that begin the reverse one.
  ir::Block pushes, pops, prologue;
  /// The reverse code's version of each forward value.
  std::unordered_map<ir::Value, ir::Value> recovered;
};

/// Brings forward values to the reverse sweep: by computing them again where that is cheap, through an array
/// for each iteration where the loops have fixed counts, and on a stack otherwise. Only elements are saved,
/// so a container may be overwritten freely.
class Tape {
 public:
  Tape(ir::Module& module, ir::Function& function, const ir::Layout& layout, ir::Insertions& insertions)
      : module_(module),
        function_(function),
        layout_(layout),
        insertions_(insertions),
        nests_(module, function, layout) {}

  void open(Sweep& sweep) { sweeps_.push_back(&sweep); }
  void close() { sweeps_.pop_back(); }
  [[nodiscard]] Sweep& current() const { return *sweeps_.back(); }
  /// The open sweep of the block that defines `value`.
  [[nodiscard]] Sweep& sweep_of(ir::Value value) const;

  /// The value, for use in the current reverse block.
  ir::Value primal(ir::Value value);
  /// Whether the reverse sweep finds the buffer as the forward instruction `user` left it.
  [[nodiscard]] bool is_intact(ir::Value buffer, ir::Value user) const;
  /// Saves a value that the forward block computes after `place`.
  ir::Value save(ir::Value value, ir::Value place);

 private:
  /// The outermost taped loop or branch, or `none` if the whole function is taped or nothing is.
  [[nodiscard]] ir::Value root() const;
  [[nodiscard]] bool is_at_hand(ir::Value value) const;
  bool is_cheap(ir::Value value, int budget);

  ir::Module& module_;
  ir::Function& function_;
  const ir::Layout& layout_;
  ir::Insertions& insertions_;
  ir::Nests nests_;
  std::vector<Sweep*> sweeps_;
};

}  // namespace jrjc::autodiff

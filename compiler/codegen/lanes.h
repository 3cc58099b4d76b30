#pragma once

#include <unordered_map>
#include <vector>

#include "compiler/ir/dependence.h"

namespace jrjc::codegen {

/// How the values of a loop differ among the iterations that run together as the lanes of a vector.
class Lanes {
 public:
  Lanes(const ir::Module& module, const ir::Function& function, ir::Value loop);

  /// Whether the loop's iterations can run as lanes at all.
  [[nodiscard]] bool is_possible() const { return is_possible_; }
  [[nodiscard]] bool is_inside(ir::Value value) const { return value == loop_ || steps_.contains(value); }

  /// The difference between neighbouring lanes, if it is a constant. Zero for a value that all lanes share.
  [[nodiscard]] std::optional<std::int64_t> step(ir::Value value) const;
  [[nodiscard]] bool is_uniform(ir::Value value) const { return step(value) == 0; }

  /// Where all lanes add to one element of a buffer that the loop only adds to, each lane keeps a sum of its
  /// own until the loop ends. These are the inner loops whose indices tell such sums apart, if they can be
  /// kept.
  [[nodiscard]] std::optional<std::vector<ir::Value>> sum_loops(ir::Value accumulation) const;

 private:
  void classify(ir::Value value);
  [[nodiscard]] std::optional<std::int64_t> find_step(const ir::Instruction& instruction) const;

  /// Whether it is the loop's index plus a whole number of panels.
  [[nodiscard]] bool starts_panels(ir::Value row) const;

  const ir::Function& function_;
  ir::Value loop_;
  bool is_possible_;
  std::unordered_map<ir::Value, std::optional<std::int64_t>> steps_;
};

}  // namespace jrjc::codegen

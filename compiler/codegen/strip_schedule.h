#pragma once

// A vectorised loop with transcendental functions is strip-mined and distributed. For a strip of some hundred
// iterations, one short loop computes the functions' arguments, the library's vector functions run over
// those, and the next loop takes up their results. The CPU overlaps the iterations of short loops, where it
// would wait along the chain of one long body, and no polynomial has to be compiled.

#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/codegen/lanes.h"

namespace jrjc::codegen {

class StripSchedule {
 public:
  /// One loop over the vectors of a strip, and what follows it.
  struct Stage {
    ir::Block plain;
    /// The transcendental functions and `AddLog`s whose arguments the loop leaves, with like ones together.
    ir::Block functions;
    /// A branch or an inner loop with functions within it. Its blocks have stages of their own.
    ir::Value control = ir::none;
  };

  struct Stages {
    /// What is done first, once for the strip: values that all its iterations share, and kept buffers.
    ir::Block shared;
    std::vector<Stage> stages;
  };

  /// How a value reaches the stages that use it.
  enum class Passage : std::uint8_t { Local, Shared, Recomputed, Kept };

  struct Place {
    Passage passage = Passage::Local;
    /// How many branches and loops around it leave out some of the strip's vectors.
    std::size_t depth = 0;
    /// Its first array in the strip's memory. A sine or cosine has two, the sines first. A control that
    /// leaves out vectors has the masks and the numbers of those that take each side; a loop then has its
    /// counts.
    std::int64_t array = 0;
  };

  /// Nothing if the loop has no such function, or cannot be distributed.
  static std::optional<StripSchedule> of(const ir::Module& module, const ir::Function& function,
                                         const Lanes& lanes, ir::Value loop);

  [[nodiscard]] const Stages& stages_of(const ir::Block& block) const { return blocks_.at(&block); }
  /// Null for what is outside the loop, or within a plain instruction.
  [[nodiscard]] const Place* place_of(ir::Value value) const;
  /// Whether the whole strip goes the same way at the control.
  [[nodiscard]] bool is_shared(const ir::Instruction& control) const;

  std::int64_t arrays = 0;
  /// For one iteration: the elements of the buffers that are kept, and those of the data that it reads.
  std::int64_t other_elements = 0;
  /// The elements of the largest buffer that it reads.
  std::int64_t largest_input = 0;

 private:
  class Scheduler;

  std::unordered_map<const ir::Block*, Stages> blocks_;
  std::unordered_map<ir::Value, Place> places_;
};

}  // namespace jrjc::codegen

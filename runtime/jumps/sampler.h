#pragma once

#include "runtime/jumps/space_chain.h"

namespace jrjc {

/// Drives one chain in any kind of space: it runs the stages of warm-up in turn, makes each iteration of
/// jumps and steps within a model, and counts what became of them.
class Sampler {
 public:
  explicit Sampler(std::unique_ptr<SpaceChain> chain);

  /// Exactly 1 once warm-up is over, and less before.
  [[nodiscard]] double warm_up_progress() const;
  /// Takes the next short step of warm-up.
  void warm_up(Random& random);

  /// One iteration. Returns its last step within a model.
  StepInfo iterate(Random& random);
  Position position() { return chain_->position(); }

  /// After warm-up: fills in `moves` and `health`, and what the space reports.
  void report(ChainRecord& record) const;
  /// Saves the sampler, or loads into a new one.
  void transfer(Archive& archive);

 private:
  void count_exit();

  std::unique_ptr<SpaceChain> chain_;
  std::vector<Stage> stages_;
  /// Of all adaptation windows together.
  double window_iterations_ = 0;

  std::size_t stage_ = 0;
  /// Within the stage: the calls so far, and the share that is done.
  std::int64_t calls_ = 0;
  double share_ = 0;
  double adapted_iterations_ = 0;

  JumpPlan plan_;
  SamplerHealth health_;
  /// After warm-up: the trajectories that left the support, and the wall that explains them.
  std::int64_t exits_ = 0;
  std::string wall_;
};

}  // namespace jrjc

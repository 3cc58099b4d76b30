#pragma once

// What a kind of model space gives the Sampler that drives it.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/draws/record.h"
#include "runtime/jumps/jump_plan.h"
#include "runtime/model/model.h"

namespace jrjc {

/// Where a chain stands, until its sampler is next called.
struct Position {
  /// Of the current model.
  Evaluator* evaluator = nullptr;
  std::span<const double> point;
  double log_joint = 0;
  /// Names what the evaluator's `write_draw` writes. Keep it the same object while the model is the same.
  std::shared_ptr<const DrawLayout> layout;
};

/// A part of warm-up.
struct Stage {
  /// About how many iterations' time it takes, for the progress line.
  std::int64_t length = 0;
  /// Does a little of the work, given the number of earlier calls, and returns the share that is done: 1 ends
  /// the stage. If it is empty, the stage is an adaptation window: the Sampler runs `length` iterations as it
  /// will when sampling, and then plans the jumps from them.
  std::function<double(std::int64_t call, Random&)> advance;
  /// What later stages rely on. A checkpoint that is past this stage is refused unless it holds.
  std::function<bool()> ensures = [] { return true; };

  /// A stage of one call.
  static Stage once(const std::function<void(Random&)>& work);
  /// A stage of `count` calls, which is positive.
  static Stage steps(std::int64_t count, const std::function<void(std::int64_t call, Random&)>& step);
  [[nodiscard]] Stage ensuring(std::function<bool()> condition) const {
    return {length, advance, std::move(condition)};
  }
};

/// One chain's state in a model space, with the steps that change it. What it does depends only on the random
/// stream and on what `transfer` saves: never on the clock, or on other chains. Each call is short, since
/// checkpoints fall between calls.
class SpaceChain {
 public:
  virtual ~SpaceChain() = default;

  // These two are asked once, before anything else.
  virtual std::vector<Stage> warm_up_stages() = 0;
  [[nodiscard]] virtual std::vector<MoveKind> move_kinds() const { return {}; }

  /// Proposes and decides one jump of that kind. Nothing if there was no proposal to make.
  virtual std::optional<Attempt> attempt(std::size_t /*kind*/, Random& /*random*/) { return std::nullopt; }
  /// A step within the current model. `progress` is the share of the adaptation windows that has passed, and
  /// the step may be learned from unless it is 1.
  virtual StepInfo step(Random& random, double progress) = 0;
  /// How often an iteration after warm-up goes through its attempts and steps.
  [[nodiscard]] virtual int passes_per_draw() const { return 1; }

  /// At the end of an adaptation window, given the rate at which each kind was accepted in it.
  virtual std::vector<JumpDemand> demands(std::span<const double> /*rates*/) { return {}; }
  /// Takes the weights with which to choose among the pairs of a kind that has `costs`.
  virtual void reweight(std::span<const double> /*weights*/) {}

  virtual Position position() = 0;
  /// After warm-up: fills in what it has of `evidence`, `warnings`, `tuning` and `warm_up_evaluations`.
  virtual void report(ChainRecord& /*record*/) const {}
  /// Saves the chain, or loads into a new one.
  virtual void transfer(Archive& archive) = 0;
};

}  // namespace jrjc

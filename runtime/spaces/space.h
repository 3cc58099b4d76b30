#pragma once

// What the chains, the writers and the checkpoints know of a target. A new kind of model space is a function
// that returns a Space, called from load_space, and a Sampler. Nothing here lists the models.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "jrjc/sample.h"
#include "runtime/data/data_set.h"
#include "runtime/draws/record.h"
#include "runtime/kernels/kernel.h"
#include "runtime/model/compile_model.h"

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

/// One chain's Markov process. What it does depends only on the random stream and on what `transfer` saves:
/// never on the clock, or on other chains. Each call is short, since checkpoints fall between calls.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// Exactly 1 once warm-up is over, and less before.
  [[nodiscard]] virtual double warm_up_progress() const = 0;
  /// Takes the next step of warm-up. The first finds a starting point.
  virtual void warm_up(Random& random) = 0;

  /// One iteration with nothing left to adapt. Returns the last step of a kernel.
  virtual StepInfo iterate(Random& random) = 0;
  virtual Position position() = 0;

  /// After warm-up: fills in `moves`, `health`, `evidence`, `warnings` and `tuning`.
  virtual void report(ChainRecord& record) const = 0;
  /// Saves the sampler, or loads into a new one.
  virtual void transfer(Archive& archive) = 0;
};

/// Something that must not have changed when a run is resumed.
struct Fingerprint {
  /// Completes "... has changed": `the program of model 'dose'`.
  std::string subject;
  std::string value;

  void transfer(Archive& archive) { archive(subject, value); }
};

/// A target that is compiled, bound to its data and validated. Immutable.
struct Space {
  SpaceRecord record;
  Validation validation;
  std::vector<Fingerprint> fingerprints;
  /// The programs and the manifest, which no output may replace.
  std::vector<std::filesystem::path> inputs;
  /// Of a single model.
  std::shared_ptr<const DrawLayout> only_layout;
  /// `chain` counts from 1. The sampler keeps alive what it needs.
  std::function<std::unique_ptr<Sampler>(int chain)> make_sampler;
};

struct SpaceOptions {
  KernelSettings kernel;
  std::int64_t warmup = 1000;
  double target_jump_accept = 0.25;
  bool adapt_move_weights = true;
  DataSet init;

  std::size_t threads = 1;
  /// Has the seed, the cache, `optimize`, `print` and `interrupt`. A space asks for the functions it needs.
  ModelOptions compilation;
  /// Never empty. Called on the thread that loads the space.
  std::function<void(std::string_view)> note = [](std::string_view) {};
};

struct TargetSpec;

}  // namespace jrjc

#pragma once

// What the chains, the writers and the checkpoints know of a target. A new kind of model space is a function
// that returns a Space, called from load_space, and a SpaceChain for its Sampler. Nothing here lists the
// models.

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
#include "runtime/jumps/sampler.h"
#include "runtime/kernels/kernel.h"
#include "runtime/model/compile_model.h"
#include "runtime/priors/basis.h"
#include "runtime/search/shared_search.h"

namespace jrjc {

/// Something that must not have changed when a run is resumed.
struct Fingerprint {
  /// Completes "... has changed": `the program of model 'dose'`.
  std::string subject;
  std::string value;

  void transfer(Archive& archive) { archive(subject, value); }
};

/// What it takes to estimate one model's evidence without jumps.
struct Integrand {
  ModelPrior prior;
  KernelSettings kernel;
  std::function<std::unique_ptr<Evaluator>()> make_evaluator;
  /// Differs between any two programs, data or members.
  std::string identity;
  SearchHandle search{};
  /// Whether a second mode is a sign of many more, which cannot all be found.
  bool needs_one_mode = false;
  /// Why no estimate could be trusted, if that is known beforehand.
  std::string obstacle;
};

struct BoundModel;

/// One model of a space, for work on its draws.
struct SpaceModel {
  std::shared_ptr<const BoundModel> bound;
  /// Empty unless it is a family's.
  Member member;
  /// Of an evaluator that stands at `member`.
  std::function<std::shared_ptr<const DrawLayout>(const Evaluator&)> layout;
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
  /// For each of `record.models`, unless they are too many to list.
  std::function<Integrand(std::size_t model)> integrand;
  /// For each of those: what another model must share with it to be compared.
  std::function<std::vector<Basis>(std::size_t model)> basis = [](std::size_t) {
    return std::vector<Basis>();
  };
  /// `key` is that of a model of this space.
  std::function<SpaceModel(const ModelKey& key)> model;
};

struct SpaceOptions {
  KernelSettings kernel;
  std::int64_t warmup = 1000;
  double target_mcse = 0.05;
  double target_jump_accept = 0.25;
  bool adapt_move_weights = true;
  DataSet init;
  /// As in SampleOptions. The names are sorted, and each is there once.
  bool as_written = false;
  bool likelihood = true;
  std::vector<std::string> observed;

  std::size_t threads = 1;
  /// Has the seed, the cache, `optimize`, `print` and `interrupt`. A space asks for the functions it needs.
  ModelOptions compilation;
  /// Never empty. Called on the thread that loads the space.
  std::function<void(std::string_view)> note = [](std::string_view) {};
};

struct TargetSpec;

}  // namespace jrjc

#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/data.h"
#include "jrjc/draw.h"
#include "jrjc/export.h"
#include "jrjc/summary.h"
#include "jrjc/target.h"

namespace jrjc {

enum class DrawFormat : std::uint8_t { Tidy, Stan, Wide };

/// The controls of `jrjc sample`, under the same names. What is left empty takes its default, or on resuming
/// what the checkpoint holds.
struct SampleOptions {
  /// 4.
  std::optional<int> chains;
  int first_chain = 1;
  /// The cores. Draws never depend on it.
  std::optional<int> threads;
  /// 1000.
  std::optional<std::int64_t> warmup;
  /// 1000 kept draws for each chain. On resuming, what the saved run still lacks.
  std::optional<std::int64_t> samples;
  std::int64_t thin = 1;
  /// 12345.
  std::optional<std::uint64_t> seed;

  /// `auto`, `nuts`, `rw`, `window` or `gibbs`.
  std::string sampler = "auto";
  std::optional<double> target_accept, step_size;
  std::optional<int> max_depth;
  std::optional<std::string> metric;
  /// Either one selects `rw`.
  std::optional<double> within_scale, within_target_accept;
  std::optional<double> width;

  double target_jump_accept = 0.25;
  bool adapt_move_weights = true;
  /// Off, `sample` draws from the priors, and `validate` does so to confirm that the jumps recover the model
  /// prior.
  bool likelihood = true;

  /// Constrained starting values of some or all parameters.
  Data init;

  /// Where it is empty, no draws are written.
  std::filesystem::path output;
  /// Stan for one model, and tidy for a space.
  std::optional<DrawFormat> format;
  /// An HTML page of plots about the draws of this call, unless it is empty.
  std::filesystem::path report;
  /// Prefixes of checkpoint files. Without `checkpoint`, they lie beside `output` until the run is complete.
  std::filesystem::path checkpoint, resume;
  double checkpoint_seconds = 10;

  bool cache = true;
  bool optimize = true;
  /// Whether likelihoods are reduced to sufficient statistics where that is cheaper.
  bool collapse = true;

  /// Also replace files that jrjc did not write, another run's checkpoints, and an unfinished run. Inputs and
  /// the files of a run that is under way are never replaced.
  bool force = false;

  /// Take each density as it stands: nothing is divided out or refused.
  bool as_written = false;
  /// The data variables that are observations, where the programs do not show it.
  std::vector<std::string> observed;

  /// Also cross-validate each model, leaving out one observation at a time.
  bool loo = false;
  /// The model against which Bayes factors are given.
  std::string reference;
  /// For `evidence`: `NAME=A,B,C` repeats it for each value of a data variable.
  std::string vary;
  /// How to repeat the analysis, in the host's own words. The draws keep it, and the report shows it.
  std::string command;
  /// The MCSE to which each log evidence is refined, as far as its budget allows.
  double target_mcse = 0.05;
};

struct ChainProgress {
  int chain = 1;
  /// From 0 to 1.
  double warm_up = 0;
  std::int64_t draws = 0;
  std::int64_t planned_draws = 0;
};

struct SampleResult;

/// Any may be left empty. What one throws ends the run and reaches the caller.
struct Callbacks {
  /// Each chain's draws come in order, from the sampling threads, one call at a time, and none after
  /// `cancel`.
  std::function<void(const Draw&)> on_draw;
  /// Once the chains exist and then several times a second, on the calling thread.
  std::function<void(std::span<const ChainProgress>)> on_progress;
  /// A line that a program prints, from any thread.
  std::function<void(std::string_view)> on_print;
  /// A remark that is no error, such as a data variable that no model uses. On the calling thread.
  std::function<void(std::string_view)> on_note;
  /// Set it, from any thread or a signal handler, to stop the run.
  const std::atomic<bool>* cancel = nullptr;
  /// If a model is still busy a second after `cancel`, the files are written without waiting for it, and this
  /// is called on the calling thread. `sample` returns only once the model does.
  std::function<void(const SampleResult&)> on_stuck;
};

struct Validation {
  /// One line that says what was validated.
  std::string headline;
  /// For a model space: each parameter's prior as normalised, cancelling or not decidable, with the reason.
  std::string priors;
  /// With the likelihood off: the model prior beside what the jumps gave.
  std::string recovery;
};

/// Makes every check that precedes sampling, and writes nothing. Throws InputError for the first that fails.
JRJC_API Validation validate(const Target& target, const Data& data, const SampleOptions& options = {},
                             const Callbacks& callbacks = {});

struct SampleResult {
  /// Of the draws that this call wrote. Empty if there were none.
  std::optional<RunSummary> summary;
  /// Whether `cancel` stopped the run. The draws so far and the checkpoints have then been written.
  bool interrupted = false;
  std::vector<std::filesystem::path> draw_files;
  /// The prefix of the checkpoints that are left, if any are.
  std::filesystem::path checkpoint;
};

/// Validates, samples and writes. Throws InputError for bad input, RunError for a failed write, and
/// Interrupted if it is cancelled before any chain exists. Where a model or a callback fails during the run,
/// the draws so far are written first. Relative paths are resolved at once.
JRJC_API SampleResult sample(const Target& target, const Data& data, const SampleOptions& options = {},
                             const Callbacks& callbacks = {});

}  // namespace jrjc

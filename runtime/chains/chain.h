#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/chains/checkpoint.h"
#include "runtime/draws/stan_csv.h"
#include "runtime/draws/tally.h"
#include "support/file.h"
#include "support/solver_failures.h"

namespace jrjc {

struct ChainSettings {
  std::uint64_t seed = 0;
  std::int64_t thin = 1;
  /// How many chains run together.
  std::size_t chains = 1;
  DrawFormat format = DrawFormat::Tidy;
  /// Whether `state` must be fit to resume from.
  bool resumable = false;
  std::function<void(const Draw&)> on_draw;
  const std::atomic<bool>* cancel = nullptr;
  /// Where the tally keeps what memory does not hold. Empty for the system's temporary folder.
  std::filesystem::path scratch_folder;
  /// Held while `on_draw` is called.
  mutable std::mutex draw_mutex;
};

/// A sampler with its random streams and the destinations of its draws. It runs in short slices, and saves
/// the sampler after each. A slice that is cut short keeps its draws but not its sampler: on resuming, the
/// one saved before it repeats those iterations, and keeps nothing until it has caught up.
class Chain {
 public:
  /// Rows are appended to `spool`, if there is one.
  Chain(const Space& space, const ChainSettings& settings, ChainState state, std::optional<File> spool);

  /// Takes over the draws that `saved` has in its spool and in no file of draws. Throws InputError if the
  /// spool is damaged.
  void recover_draws(const Checkpoint& saved, const std::filesystem::path& old_spool);

  /// Returns whether there is more to do. After it has thrown, it must not be called again.
  bool run_slice();

  // These three may be called from another thread while a slice runs.

  [[nodiscard]] ChainProgress progress() const;
  /// As the last slice left it. The spool is durable as far as it says.
  [[nodiscard]] ChainState durable_state() const;
  /// Cuts short the slice under way, if any, and allows no more. The functions below may then be called.
  void close();

  /// Leaves all but the first `count` draws of this segment out of what follows. They stay in the spool.
  void hold_back(std::int64_t count) { tally_.truncate(std::min(count, tally_.draws())); }
  [[nodiscard]] ChainRecord record() const;
  [[nodiscard]] const ChainTally& tally() const { return tally_; }
  /// Appends the rows of this segment's draws.
  void copy_tidy_rows(File& destination) const;
  void copy_stan_rows(const StanColumns& columns, File& destination) const;

 private:
  void keep_draw(const StepInfo& step);
  void commit_draws();
  void end_slice();
  [[nodiscard]] bool cancelled() const;
  [[nodiscard]] bool warming_up() const { return sampler_->warm_up_progress() < 1; }

  const Space* space_;
  const ChainSettings* settings_;
  std::unique_ptr<Sampler> sampler_;
  Random random_;
  /// Generated quantities have a stream of their own, so that adding one does not change the parameters.
  Random generating_random_;
  /// Since the last kept draw.
  std::int64_t iterations_ = 0;
  double warm_up_seconds_ = 0;
  double sampling_seconds_ = 0;
  /// In this segment, after warm-up.
  SolverFailures solver_failures_;

  std::vector<double> values_;
  std::shared_ptr<const DrawLayout> layout_;

  /// The slice under way: its draws and their rows, and how the last of them left generated quantities.
  std::int64_t kept_ = 0;
  std::string rows_;
  std::uint64_t generating_position_ = 0;
  std::string first_failed_draw_;

  std::optional<File> spool_;
  ChainTally tally_;
  ChainRecord report_;

  /// How long it took to save the sampler after the last slice.
  std::chrono::steady_clock::duration saving_time_{};

  /// Held while a draw is kept or a slice ends. Guards the next, the slice under way, the spool and the
  /// tally.
  std::mutex ending_mutex_;
  bool closed_ = false;

  /// Guards the next two.
  mutable std::mutex mutex_;
  ChainState state_;
  double warm_up_progress_ = 0;
};

}  // namespace jrjc

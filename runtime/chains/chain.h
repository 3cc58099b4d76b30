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
#include "runtime/draws/tally.h"
#include "support/file.h"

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
};

/// A sampler with its random streams and the destinations of its draws. It runs in short slices. A slice's
/// draws and the state after them become visible together, so one that is interrupted leaves no trace.
class Chain {
 public:
  /// Rows are appended to `spool`, if there is one.
  Chain(const Space& space, const ChainSettings& settings, ChainState state, std::optional<File> spool);

  /// Takes over the draws of `state` from the spool of a segment that died. Throws InputError if it is
  /// damaged.
  void recover_draws(const std::filesystem::path& old_spool);

  /// Returns whether there is more to do. After it has thrown, it must not be called again.
  bool run_slice();

  // These three may be called from another thread while a slice runs.

  [[nodiscard]] ChainProgress progress() const;
  /// As the last slice left it. The spool is durable as far as it says.
  [[nodiscard]] ChainState durable_state() const;
  /// Discards the slice under way, if any, and all later ones. The functions below may then be called.
  void close();

  [[nodiscard]] ChainRecord record() const;
  [[nodiscard]] const ChainTally& tally() const { return tally_; }
  /// Appends the rows of this segment's draws.
  void copy_rows(File& destination) const;

 private:
  struct KeptDraw {
    /// Null if it is that of the draw before.
    std::shared_ptr<const DrawLayout> new_layout;
    double log_joint = 0;
    StepInfo step;
  };

  void keep_draw(const StepInfo& step);
  void pass_on_draws();
  void end_slice();
  [[nodiscard]] bool warming_up() const { return sampler_->warm_up_progress() < 1; }

  const Space* space_;
  const ChainSettings* settings_;
  std::unique_ptr<Sampler> sampler_;
  Random random_;
  /// Generated quantities have a stream of their own, so that adding one does not change the parameters.
  Random generating_random_;
  /// Since the last kept draw.
  std::int64_t iterations_ = 0;
  std::string first_failed_draw_;
  double warm_up_seconds_ = 0;
  double sampling_seconds_ = 0;

  /// The slice under way.
  std::vector<KeptDraw> kept_;
  std::vector<double> values_;
  std::shared_ptr<const DrawLayout> last_kept_layout_, last_passed_layout_;
  std::string rows_;

  std::optional<File> spool_;
  ChainTally tally_;
  ChainRecord report_;

  /// How long it took to save the sampler after the last slice.
  std::chrono::steady_clock::duration saving_time_{};

  /// Held while a slice is made visible. Guards the next.
  std::mutex ending_mutex_;
  bool closed_ = false;

  /// Guards the next two.
  mutable std::mutex mutex_;
  ChainState state_;
  double warm_up_progress_ = 0;
};

}  // namespace jrjc

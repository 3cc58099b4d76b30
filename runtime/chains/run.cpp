#include "runtime/chains/run.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>

#include "jrjc/error.h"
#include "runtime/chains/schedule.h"
#include "runtime/draws/write_draws.h"
#include "runtime/report/page.h"
#include "runtime/summary/summarize.h"
#include "support/memory.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr Seconds progress_interval(0.1);
/// How long a cancelled run waits for its chains.
constexpr Seconds patience(1);

/// Files that are removed unless a checkpoint has come to rely on them.
class Uncommitted {
 public:
  Uncommitted() = default;
  Uncommitted(const Uncommitted&) = delete;
  Uncommitted& operator=(const Uncommitted&) = delete;
  ~Uncommitted() {
    std::error_code ignored;
    for (const fs::path& path : paths_) fs::remove(path, ignored);
  }

  const fs::path& add(fs::path path) { return paths_.emplace_back(std::move(path)); }
  void keep() { paths_.clear(); }

 private:
  std::vector<fs::path> paths_;
};

class Segment {
 public:
  Segment(const Space& space, const Plan& plan, const SampleOptions& options, const Callbacks& callbacks)
      : space_(&space),
        plan_(&plan),
        options_(&options),
        callbacks_(&callbacks),
        state_(plan.segment),
        settings_{state_.seed, options.thin, plan.chains.size(), state_.format,
                  saves(),     {},           callbacks.cancel} {
    if (!state_.outputs.empty() && !is_stream(state_.outputs.front())) {
      settings_.scratch_folder = fs::path(state_.outputs.front()).parent_path();
    }
    if (!callbacks.on_draw) return;
    settings_.on_draw = [this](const Draw& draw) {
      const std::scoped_lock lock(draw_mutex_);
      callbacks_->on_draw(draw);
    };
  }

  SampleResult run() {
    for (std::size_t i = 0; i < plan_->chains.size(); ++i) add_chain(i);
    report_progress();
    // A short run is spared the time that temporary checkpoints would take.
    if (!plan_->checkpoint_is_temporary || !plan_->saved.empty()) save();

    const bool finished = run_chains(chains_, plan_->space.threads, [&] { supervise(); });
    return result_without_waiting_ ? *result_without_waiting_ : conclude(!finished);
  }

 private:
  SampleResult conclude(bool interrupted) {
    SampleResult result{.interrupted = interrupted};
    if (interrupted || !plan_->checkpoint_is_temporary) result.checkpoint = plan_->checkpoint;
    // Summarising and writing take a while after a long run, and may be what fails.
    if (interrupted || has_saved()) save();
    report_progress();

    RunRecord record{state_.run_id, state_.seed, state_.warmup, options_->thin, space_->record};
    std::vector<const ChainTally*> tallies;
    for (const Chain& chain : chains_) {
      record.chains.push_back(chain.record());
      if (chain.tally().draws() > 0) tallies.push_back(&chain.tally());
    }
    if (tallies.empty()) {
      release_spools();
      return result;
    }
    result.summary = summarize_run(record, tallies, plan_->space.threads);
    publish(record, *result.summary);
    release_spools();
    if (saves() && result.checkpoint.empty()) remove_checkpoints(plan_->checkpoint, state_);
    if (!plan_->report.empty()) report::write_page(record, *result.summary, tallies, plan_->report);
    result.draw_files.assign(state_.outputs.begin(), state_.outputs.end());
    return result;
  }

  [[nodiscard]] bool saves() const { return !plan_->checkpoint.empty(); }
  [[nodiscard]] bool has_saved() const { return state_.serial > 0; }

  std::optional<File> open_spool(int chain) {
    if (saves()) {
      const fs::path& path = uncommitted_.add(spool_path(plan_->checkpoint, chain, state_.tag));
      File spool = File::create(path, state_.outputs.empty() ? path.string()
                                                             : fmt::format("{} (for {})", path.string(),
                                                                           options_->output.string()));
      spool.lock();
      return spool;
    }
    if (state_.outputs.empty()) return std::nullopt;
    return File::scratch(fs::temp_directory_path(), options_->output.string());
  }

  /// Once no checkpoint needs them.
  void release_spools() {
    if (!saves()) return;
    for (const ChainState& chain : plan_->chains)
      uncommitted_.add(spool_path(plan_->checkpoint, chain.number, state_.tag));
  }

  void add_chain(std::size_t i) {
    const ChainState& state = plan_->chains[i];
    try {
      chains_.emplace_back(*space_, settings_, state, open_spool(state.number));
    } catch (const InputError& error) {
      if (plan_->saved.empty()) throw;
      throw InputError(
          fmt::format("{}: {}", checkpoint_path(options_->resume, state.number).string(), error.what()));
    }
    require_spare_memory();
    if (state.draws == state.earlier_draws) return;
    chains_.back().recover_draws(spool_path(options_->resume, state.number, plan_->saved[i].segment.tag));
  }

  void save() {
    if (!saves()) return;
    std::vector<ChainState> states;
    for (const Chain& chain : chains_) states.push_back(chain.durable_state());
    ++state_.serial;
    commit_checkpoints(plan_->checkpoint, state_, states);
    uncommitted_.keep();
    rename_checkpoints(plan_->checkpoint, state_);
    if (state_.serial == 1) remove_old_files();
    last_saved_ = Clock::now();
  }

  /// What the checkpoints that have just been replaced relied on.
  void remove_old_files() const {
    remove_other_spools(plan_->checkpoint, state_);
    if (options_->resume != plan_->checkpoint) return;
    Uncommitted abandoned;
    for (const Checkpoint& saved : plan_->saved) {
      for (const std::string& output : saved.segment.outputs)
        abandoned.add(staged_draws_path(output, saved.segment.tag));
    }
  }

  void report_progress() {
    last_reported_ = Clock::now();
    if (!callbacks_->on_progress) return;
    std::vector<ChainProgress> progress;
    for (const Chain& chain : chains_) progress.push_back(chain.progress());
    callbacks_->on_progress(progress);
  }

  void supervise() {
    if (result_without_waiting_) return;
    if (callbacks_->cancel == nullptr || !*callbacks_->cancel) last_uncancelled_ = Clock::now();
    if (Clock::now() - last_uncancelled_ > patience) {
      for (Chain& chain : chains_) chain.close();
      result_without_waiting_ = conclude(true);
      if (callbacks_->on_stuck) callbacks_->on_stuck(*result_without_waiting_);
      return;
    }
    require_spare_memory();
    if (Clock::now() - last_reported_ >= progress_interval) report_progress();
    if (Clock::now() - last_saved_ >= Seconds(options_->checkpoint_seconds)) save();
  }

  void write_stan_chain(RunRecord record, std::size_t chain, File& file) const {
    record.chains = {ChainRecord(record.chains[chain])};
    file.append(stan_preamble(record, plan_->space.kernel, *space_->only_layout));
    chains_[chain].copy_rows(file);
    file.append(stan_postamble(record.chains.front()));
  }

  void publish(const RunRecord& record, const RunSummary& summary) {
    for (std::size_t i = 0; i < state_.outputs.size(); ++i) {
      const fs::path output = state_.outputs[i];
      File file =
          File::create(is_stream(output) ? output : uncommitted_.add(staged_draws_path(output, state_.tag)),
                       output.string());
      if (state_.format == DrawFormat::Tidy) file.append(tidy_preamble(record, summary));
      for (std::size_t chain = i; chain < chains_.size(); chain += state_.outputs.size()) {
        if (state_.format == DrawFormat::Tidy) {
          chains_[chain].copy_rows(file);
        } else {
          write_stan_chain(record, chain, file);
        }
      }
      file.sync();
      if (has_saved()) sync_entry(output);
    }
    state_.published = true;
    if (has_saved()) save();
    for (const std::string& output : state_.outputs) {
      if (!is_stream(output)) replace_file(staged_draws_path(output, state_.tag), output);
    }
  }

  const Space* space_;
  const Plan* plan_;
  const SampleOptions* options_;
  const Callbacks* callbacks_;
  SegmentState state_;
  ChainSettings settings_;
  std::mutex draw_mutex_;
  Uncommitted uncommitted_;
  std::deque<Chain> chains_;
  Clock::time_point last_saved_ = Clock::now();
  Clock::time_point last_reported_;
  Clock::time_point last_uncancelled_ = Clock::now();
  std::optional<SampleResult> result_without_waiting_;
};

}  // namespace

SampleResult run_segment(const Space& space, const Plan& plan, const SampleOptions& options,
                         const Callbacks& callbacks) {
  if (!plan.chains.empty()) return Segment(space, plan, options, callbacks).run();
  plan.space.note("note: the saved run is complete, and its draws are written. Give --samples to draw more.");
  return {};
}

}  // namespace jrjc

#include "runtime/chains/run.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <limits>

#include "jrjc/error.h"
#include "runtime/chains/destinations.h"
#include "runtime/chains/schedule.h"
#include "runtime/draws/tidy_csv.h"
#include "runtime/draws/wide_csv.h"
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
constexpr Seconds cancel_timeout(1);

/// Files that are removed unless a checkpoint has come to rely on them.
class Uncommitted {
 public:
  Uncommitted() = default;
  Uncommitted(const Uncommitted&) = delete;
  Uncommitted& operator=(const Uncommitted&) = delete;
  ~Uncommitted() {
    for (const fs::path& path : paths_) discard(path);
  }

  const fs::path& add(fs::path path) { return paths_.emplace_back(std::move(path)); }
  void keep() { paths_.clear(); }

 private:
  std::vector<fs::path> paths_;
};

class Segment {
 public:
  Segment(const Space& space, const Plan& plan, const Callbacks& callbacks)
      : space_(&space),
        plan_(&plan),
        options_(&plan.options),
        callbacks_(&callbacks),
        state_(plan.segment),
        settings_{state_.seed, plan.options.thin, plan.chains.size(), state_.format,
                  saves(),     callbacks.on_draw, callbacks.cancel} {
    if (!state_.outputs.empty() && !is_stream(state_.outputs.front())) {
      settings_.scratch_folder = fs::path(state_.outputs.front()).parent_path();
    }
  }

  SampleResult run() {
    for (std::size_t i = 0; i < plan_->chains.size(); ++i) add_chain(i);
    report_progress();
    // A short run is spared the time that temporary checkpoints would take.
    if (!plan_->checkpoint_is_temporary || !plan_->saved.empty()) save();

    bool finished = false;
    try {
      finished = run_chains(chains_, plan_->space.threads, [&] { supervise(); });
    } catch (const InputError& fault) {
      if (closed_) throw;
      throw InputError(fault.what() + conclude_at(fault));
    } catch (const RunError&) {
      throw;
    } catch (const std::exception&) {
      // The host's own code failed, and may not the next time.
      if (!closed_ && has_saved()) close();
      throw;
    }
    return result_without_waiting_ ? *result_without_waiting_ : conclude(!finished);
  }

 private:
  /// Stops the chains for good. Summarising and writing take a while after a long run, and may be what fails.
  void close(bool needs_checkpoint = false) {
    closed_ = true;
    for (Chain& chain : chains_) chain.close();
    if (needs_checkpoint || has_saved()) save();
  }

  SampleResult conclude(bool interrupted) {
    SampleResult result{.interrupted = interrupted};
    if (interrupted || !plan_->checkpoint_is_temporary) result.checkpoint = plan_->checkpoint;
    close(interrupted || plan_->analyse);
    report_progress();
    hold_back_surplus(interrupted);

    RunRecord record = run_record();
    const std::vector<const ChainTally*> tallies = tallies_with_draws();
    if (!tallies.empty()) {
      if (plan_->analyse && !interrupted) plan_->analyse(record, tallies);
      result.summary = summarize_run(record, tallies, plan_->space.threads);
      result.draw_files = publish(record, *result.summary);
      for (const fs::path& path : plan_->superseded) discard(path);
    }
    clean_up(!result.checkpoint.empty());
    if (result.summary && !plan_->report.empty())
      report::write_page(record, *result.summary, tallies, plan_->report);
    return result;
  }

  /// Writes the draws that came before a fault in a model, and returns a sentence that says where. The fault
  /// would come again on resuming, so the run ends here.
  std::string conclude_at(const InputError& fault) {
    close();
    RunRecord record = run_record();
    const std::vector<const ChainTally*> tallies = tallies_with_draws();
    std::string outcome;
    if (!tallies.empty() && !state_.outputs.empty()) {
      const std::string_view message = fault.what();
      record.space.warnings.push_back(
          {fmt::format("The run ended early, at an error: {}", message.substr(0, message.find('\n'))), true});
      for (ChainRecord& chain : record.chains) chain.planned_draw = chain.first_draw + chain.draws - 1;
      try {
        spare_earlier_outputs();
        const RunSummary summary = summarize_run(record, tallies, plan_->space.threads);
        const std::vector<fs::path> files = publish(record, summary);
        outcome = fmt::format("\nThe draws before the error, {} in all, are in {}{}", summary.draws,
                              shown(files.front()), files.size() > 1 ? " to " + shown(files.back()) : "");
      } catch (const Error& error) {
        return fmt::format("\nThe draws before the error could not be written: {}", error.what());
      }
    }
    if (state_.published || tallies.empty()) clean_up(!plan_->checkpoint_is_temporary);
    return outcome;
  }

  /// A run that fails never replaces another: its draws then go beside that one's, as `draws.partial.csv`.
  void spare_earlier_outputs() {
    if (plan_->superseded.empty() && std::ranges::none_of(state_.outputs, holds_data)) return;
    fs::path output = options_->output;
    output.replace_extension(".partial" + (output.has_extension() ? output.extension().string() : ".csv"));
    std::vector<std::string> files = draw_files(output, state_);
    for (const std::string& file : files) check_replaceable(file, *plan_);
    state_.outputs = std::move(files);
  }

  /// Stan's readers need chains of one length, so the files of an interrupted run end with the shortest. The
  /// spools keep the rest for the next segment, which may again want fewer than that.
  void hold_back_surplus(bool interrupted) {
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
    for (std::size_t i = 0; i < chains_.size(); ++i) {
      const std::int64_t draws = chains_[i].tally().draws();
      const std::int64_t wanted = plan_->chains[i].planned_draws - plan_->chains[i].earlier_draws;
      if (draws > wanted || (interrupted && state_.outputs.size() > 1 && draws > 0))
        most = std::min({most, draws, wanted});
    }
    for (Chain& chain : chains_) {
      if (chain.tally().draws() > most) state_.published_draws = most;
      chain.hold_back(most);
    }
  }

  [[nodiscard]] RunRecord run_record() const {
    RunRecord record{state_.run_id, state_.seed, state_.warmup, options_->thin, space_->record};
    record.space.as_written = plan_->space.as_written;
    for (const Chain& chain : chains_) record.chains.push_back(chain.record());
    return record;
  }

  [[nodiscard]] std::vector<const ChainTally*> tallies_with_draws() const {
    std::vector<const ChainTally*> tallies;
    for (const Chain& chain : chains_) {
      if (chain.tally().draws() > 0) tallies.push_back(&chain.tally());
    }
    return tallies;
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

  /// Once the draws are written: removes the spools that no checkpoint needs, and the checkpoints unless they
  /// stay.
  void clean_up(bool checkpoints_stay) {
    if (!saves()) return;
    if (!checkpoints_stay) remove_checkpoints(plan_->checkpoint, state_);
    if (checkpoints_stay && state_.published_draws > 0) return;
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
    const Checkpoint& saved = plan_->saved[i];
    chains_.back().recover_draws(saved, spool_path(options_->resume, state.number, saved.segment.tag));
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
    for (const Checkpoint& saved : plan_->saved) {
      for (const std::string& output : saved.segment.outputs)
        discard(staged_draws_path(output, saved.segment.tag));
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
    if (Clock::now() - last_uncancelled_ > cancel_timeout) {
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
    record.first_sibling = state_.first_chain;
    record.siblings = state_.chains;
    const StanColumns columns(*space_->only_layout, plan_->tuple_ranks);
    file.append(stan_preamble(record, plan_->space.kernel, columns));
    chains_[chain].copy_stan_rows(columns, file);
    file.append(stan_postamble(record.chains.front()));
  }

  /// Returns the files that it wrote. A chain with no draws gets none of its own.
  std::vector<fs::path> publish(const RunRecord& record, const RunSummary& summary) {
    std::vector<fs::path> written;
    std::vector<fs::path> unwritten;
    for (std::size_t i = 0; i < state_.outputs.size(); ++i) {
      const fs::path output = state_.outputs[i];
      const bool is_empty = state_.outputs.size() > 1 && record.chains[i].draws == 0;
      (is_empty ? unwritten : written).push_back(output);
      if (is_empty) continue;
      File file =
          File::create(is_stream(output) ? output : uncommitted_.add(staged_draws_path(output, state_.tag)),
                       shown(output));
      if (state_.format == DrawFormat::Tidy) file.append(tidy_preamble(record, to_json(summary)));
      if (state_.format == DrawFormat::Wide)
        write_wide(record, summary, to_json(summary), tallies_with_draws(), file);
      for (std::size_t chain = i; chain < chains_.size(); chain += state_.outputs.size()) {
        if (state_.format == DrawFormat::Tidy) {
          chains_[chain].copy_tidy_rows(file);
        } else if (state_.format == DrawFormat::Stan) {
          write_stan_chain(record, chain, file);
        }
      }
      file.sync();
      if (has_saved()) sync_entry(output);
    }
    state_.published = true;
    if (has_saved()) save();
    for (const fs::path& output : written) {
      if (!is_stream(output)) replace_file(staged_draws_path(output, state_.tag), output);
    }
    for (const fs::path& earlier : unwritten) discard(earlier);
    return written;
  }

  const Space* space_;
  const Plan* plan_;
  const SampleOptions* options_;
  const Callbacks* callbacks_;
  SegmentState state_;
  ChainSettings settings_;
  Uncommitted uncommitted_;
  std::deque<Chain> chains_;
  Clock::time_point last_saved_ = Clock::now();
  Clock::time_point last_reported_;
  Clock::time_point last_uncancelled_ = Clock::now();
  bool closed_ = false;
  std::optional<SampleResult> result_without_waiting_;
};

}  // namespace

SampleResult run_segment(const Space& space, const Plan& plan, const Callbacks& callbacks) {
  if (!plan.chains.empty()) return Segment(space, plan, callbacks).run();
  plan.space.note("note: the saved run is complete, and its draws are written. Give --samples to draw more.");
  return {};
}

}  // namespace jrjc

#include "runtime/chains/chain.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <utility>

#include "jrjc/error.h"
#include "runtime/draws/csv_lines.h"
#include "runtime/draws/read_rows.h"
#include "runtime/draws/tidy_csv.h"

namespace jrjc {
namespace {

using Clock = std::chrono::steady_clock;

/// A slice ends after this long, or once it holds this many bytes of rows. Its length changes no draw.
constexpr std::chrono::milliseconds slice_duration(25);
constexpr std::size_t slice_bytes = 1 << 18;
/// A sampler with much to save gets slices this many times longer than saving it takes.
constexpr int work_per_saving = 20;

}  // namespace

Chain::Chain(const Space& space, const ChainSettings& settings, ChainState state, std::optional<File> spool)
    : space_(&space),
      settings_(&settings),
      sampler_(space.make_sampler(state.number)),
      random_(settings.seed, static_cast<std::uint64_t>(state.number), 0),
      generating_random_(settings.seed, static_cast<std::uint64_t>(state.number), 1),
      spool_(std::move(spool)),
      tally_(settings.chains, settings.scratch_folder),
      state_(std::move(state)) {
  random_.seek(state_.sampling_position);
  generating_random_.seek(state_.generating_position);
  iterations_ = state_.iterations;
  generating_position_ = state_.generating_position;
  first_failed_draw_ = state_.first_failed_draw;
  if (!state_.sampler.empty()) {
    Archive saved(state_.sampler);
    sampler_->transfer(saved);
    saved.require(saved.exhausted());
  }
  end_slice();
}

void Chain::recover_draws(const Checkpoint& saved, const std::filesystem::path& old_spool) {
  if (std::error_code ignored; !std::filesystem::exists(old_spool, ignored)) {
    throw InputError(shown(old_spool) +
                     ": this file is missing; it holds the draws that go with the checkpoint");
  }
  const File source = File::open(old_spool);
  std::uint32_t checksum = 0;
  source.read(saved.chain.spool_bytes,
              [&](std::string_view rows) { checksum = extend_checksum(checksum, rows); });
  const InputError damage(shown(old_spool) +
                          ": the draws that go with the checkpoint have been cut or altered");
  if (checksum != saved.chain.spool_checksum) throw InputError(damage);

  CellSplitter splitter;
  ModelNameReader names(space_->record);
  TidyRows tidy(names, [&](std::int64_t /*chain*/, std::int64_t /*draw*/) -> ChainTally& { return tally_; });
  std::optional<StanRows> stan;
  if (settings_->format == DrawFormat::Stan) {
    stan.emplace(splitter.split(StanColumns(*space_->only_layout).header()), space_->record, tally_);
  }
  // Only Stan's format, with its one row for each draw, is ever written in part.
  const std::int64_t written_rows = state_.earlier_draws - saved.chain.earlier_draws;
  for_each_line(source, saved.chain.spool_bytes, [&](std::string_view line, std::int64_t number) {
    if (number <= written_rows) return true;
    if (stan) {
      stan->add(splitter.split(line));
    } else {
      tidy.add(splitter.split(line));
    }
    if (spool_) rows_.append(line) += '\n';
    if (rows_.size() >= slice_bytes) commit_draws();
    return true;
  });
  tidy.finish();
  commit_draws();
  if (tally_.draws() != state_.draws - state_.earlier_draws) throw InputError(damage);
}

bool Chain::cancelled() const {
  return settings_->cancel != nullptr && settings_->cancel->load(std::memory_order_relaxed);
}

bool Chain::run_slice() {
  const bool was_warming_up = warming_up();
  const Clock::time_point start = Clock::now();
  const Clock::time_point end =
      start + std::max<Clock::duration>(slice_duration, work_per_saving * saving_time_);
  const std::size_t most_bytes = std::max(slice_bytes, 2 * state_.sampler.size());

  std::unique_lock lock(ending_mutex_);
  const auto has_work = [&] { return warming_up() || state_.draws + kept_ < state_.planned_draws; };
  while (!closed_ && warming_up() == was_warming_up && has_work() && !cancelled() &&
         rows_.size() < most_bytes && Clock::now() < end) {
    lock.unlock();
    if (was_warming_up) {
      sampler_->warm_up(random_);
    } else if (const StepInfo step = solver_failures_.watch([&] { return sampler_->iterate(random_); });
               ++iterations_ >= settings_->thin) {
      keep_draw(step);
    }
    lock.lock();
  }
  if (closed_) throw Interrupted();
  (was_warming_up ? warm_up_seconds_ : sampling_seconds_) +=
      std::chrono::duration<double>(Clock::now() - start).count();
  end_slice();
  if (cancelled() && has_work()) throw Interrupted();
  return has_work();
}

void Chain::keep_draw(const StepInfo& step) {
  iterations_ = 0;
  const Position position = sampler_->position();
  values_.resize(position.layout->columns.size());
  const bool is_whole = position.evaluator->write_draw(position.point, &generating_random_, values_);

  // A draw is kept if and only if the host is given it.
  std::unique_lock delivery(settings_->draw_mutex, std::defer_lock);
  if (settings_->on_draw) delivery.lock();
  std::unique_lock lock(ending_mutex_);
  if (closed_ || (delivery && cancelled())) throw Interrupted();
  if (position.layout != layout_ && !tally_.set_layout(*(layout_ = position.layout)))
    throw InternalError("a model names one column twice");
  const Draw draw{state_.number, state_.draws + kept_ + 1, layout_.get(), values_, position.log_joint};
  tally_.add(draw.values, draw.log_joint);
  if (spool_ && settings_->format != DrawFormat::Stan) append_tidy_rows(draw, rows_);
  if (spool_ && settings_->format == DrawFormat::Stan) append_stan_row(draw, step, rows_);
  if (!is_whole && first_failed_draw_.empty()) first_failed_draw_ = position.evaluator->last_rejection();
  generating_position_ = generating_random_.position();
  ++kept_;
  lock.unlock();
  if (delivery) settings_->on_draw(draw);
}

/// Leaves `state_` fit to resume from, with the sampler that it had.
void Chain::commit_draws() {
  if (spool_) spool_->append(rows_);
  const std::uint32_t checksum = settings_->resumable ? extend_checksum(state_.spool_checksum, rows_) : 0;
  const std::scoped_lock lock(mutex_);
  state_.generating_position = generating_position_;
  state_.first_failed_draw = first_failed_draw_;
  state_.draws += kept_;
  state_.iterations -= kept_ * settings_->thin;
  state_.spool_bytes += rows_.size();
  state_.spool_checksum = checksum;
  kept_ = 0;
  rows_.clear();
}

void Chain::end_slice() {
  commit_draws();
  const Clock::time_point start = Clock::now();
  report_ = {};
  if (!warming_up()) sampler_->report(report_);
  Archive archive;
  if (settings_->resumable) sampler_->transfer(archive);
  saving_time_ = Clock::now() - start;

  const std::scoped_lock lock(mutex_);
  warm_up_progress_ = sampler_->warm_up_progress();
  state_.sampling_position = random_.position();
  state_.iterations = iterations_;
  state_.sampler = archive.bytes();
}

ChainProgress Chain::progress() const {
  const std::scoped_lock lock(mutex_);
  return {state_.number, warm_up_progress_,
          std::min(state_.draws, state_.planned_draws) - state_.earlier_draws,
          state_.planned_draws - state_.earlier_draws};
}

ChainState Chain::durable_state() const {
  std::unique_lock lock(mutex_);
  ChainState state = state_;
  lock.unlock();
  if (spool_ && state.spool_bytes > 0) spool_->sync();
  return state;
}

void Chain::close() {
  const std::scoped_lock lock(ending_mutex_);
  closed_ = true;
  commit_draws();
}

ChainRecord Chain::record() const {
  ChainRecord record = report_;
  record.number = state_.number;
  record.first_draw = state_.earlier_draws + 1;
  record.draws = tally_.draws();
  record.planned_draw = state_.planned_draws;
  record.warm_up_seconds = warm_up_seconds_;
  record.sampling_seconds = sampling_seconds_;
  if (const std::string& failure = state_.first_failed_draw; !failure.empty()) {
    record.warnings.push_back(
        {fmt::format("In chain {}, generated quantities were rejected in some draws, and are NaN "
                     "there. The first time: {}",
                     state_.number, failure.substr(0, failure.find('\n'))),
         true});
  }
  if (solver_failures_.are_frequent()) {
    record.warnings.push_back(
        {"A solver failed in over 1% of a chain's iterations. The points at which it fails are rejected, so "
         "the "
         "draws and evidences lack that region. Check its guess, tolerances and max_num_steps, and the "
         "priors.",
         true});
  }
  return record;
}

void Chain::copy_tidy_rows(File& destination) const {
  spool_->read(state_.spool_bytes, [&](std::string_view rows) { destination.append(rows); });
}

void Chain::copy_stan_rows(const StanColumns& columns, File& destination) const {
  std::string rows;
  for_each_line(*spool_, state_.spool_bytes, [&](std::string_view line, std::int64_t number) {
    columns.append_row(line, rows);
    if (rows.size() >= slice_bytes) destination.append(std::exchange(rows, {}));
    return number < tally_.draws();
  });
  destination.append(rows);
}

}  // namespace jrjc

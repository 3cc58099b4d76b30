#include "runtime/chains/chain.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>

#include "jrjc/error.h"
#include "runtime/draws/csv_lines.h"
#include "runtime/draws/read_rows.h"
#include "runtime/draws/write_draws.h"

namespace jrjc {
namespace {

using Clock = std::chrono::steady_clock;

/// A slice ends after this long, or once it holds this many values. Its length changes no draw.
constexpr std::chrono::milliseconds slice_duration(25);
constexpr std::size_t slice_values = 1 << 14;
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
  first_failed_draw_ = state_.first_failed_draw;
  if (!state_.sampler.empty()) {
    Archive saved(state_.sampler);
    sampler_->transfer(saved);
    saved.require(saved.exhausted());
  }
  end_slice();
}

void Chain::recover_draws(const std::filesystem::path& old_spool) {
  if (std::error_code ignored; !std::filesystem::exists(old_spool, ignored)) {
    throw InputError(old_spool.string() +
                     ": this file is missing; it holds the draws that go with the checkpoint");
  }
  const File source = File::open(old_spool);
  std::uint32_t checksum = 0;
  source.read(state_.spool_bytes, [&](std::string_view rows) {
    checksum = extend_checksum(checksum, rows);
    if (spool_) spool_->append(rows);
  });
  const InputError damage(old_spool.string() +
                          ": the draws that go with the checkpoint have been cut or altered");
  if (checksum != state_.spool_checksum) throw InputError(damage);

  CellSplitter splitter;
  TidyRows tidy([&](std::int64_t /*chain*/, std::int64_t /*draw*/) -> ChainTally& { return tally_; });
  std::optional<StanRows> stan;
  if (settings_->format == DrawFormat::Stan) {
    stan.emplace(splitter.split(stan_header(*space_->only_layout)), space_->record, tally_);
  }
  for_each_line(source, state_.spool_bytes, [&](std::string_view line, std::int64_t /*number*/) {
    if (stan) {
      stan->add(splitter.split(line));
    } else {
      tidy.add(splitter.split(line));
    }
    return true;
  });
  tidy.finish();
  if (tally_.draws() != state_.draws - state_.earlier_draws) throw InputError(damage);
}

bool Chain::run_slice() {
  const bool was_warming_up = warming_up();
  const auto has_work = [&] {
    return state_.draws + static_cast<std::int64_t>(kept_.size()) < state_.planned_draws;
  };
  const auto cancelled = [&] {
    return settings_->cancel != nullptr && settings_->cancel->load(std::memory_order_relaxed);
  };
  const Clock::time_point start = Clock::now();
  const Clock::time_point end =
      start + std::max<Clock::duration>(slice_duration, work_per_saving * saving_time_);
  const std::size_t most_values = std::max(slice_values, state_.sampler.size() / sizeof(double));
  bool warming = was_warming_up;
  while (warming == was_warming_up && (warming || has_work()) && !cancelled() &&
         values_.size() + kept_.size() < most_values && Clock::now() < end) {
    if (warming) {
      sampler_->warm_up(random_);
      warming = warming_up();
    } else if (const StepInfo step = sampler_->iterate(random_); ++iterations_ >= settings_->thin) {
      keep_draw(step);
    }
  }
  const std::scoped_lock lock(ending_mutex_);
  if (closed_) throw Interrupted();
  pass_on_draws();
  (was_warming_up ? warm_up_seconds_ : sampling_seconds_) +=
      std::chrono::duration<double>(Clock::now() - start).count();
  end_slice();
  if (cancelled() && (warming || has_work())) throw Interrupted();
  return warming || has_work();
}

void Chain::keep_draw(const StepInfo& step) {
  iterations_ = 0;
  Position position = sampler_->position();
  const std::size_t size = position.layout->columns.size();
  values_.resize(values_.size() + size);
  if (!position.evaluator->write_draw(position.point, &generating_random_, std::span(values_).last(size)) &&
      first_failed_draw_.empty()) {
    first_failed_draw_ = position.evaluator->last_rejection();
  }
  kept_.push_back(
      {position.layout == last_kept_layout_ ? nullptr : position.layout, position.log_joint, step});
  last_kept_layout_ = std::move(position.layout);
}

void Chain::pass_on_draws() {
  rows_.clear();
  std::span<const double> values = values_;
  for (std::int64_t number = state_.draws; const KeptDraw& kept : kept_) {
    if (kept.new_layout) {
      last_passed_layout_ = kept.new_layout;
      if (!tally_.set_layout(*kept.new_layout)) throw InternalError("a model names one column twice");
    }
    const Draw draw{state_.number, ++number, last_passed_layout_.get(),
                    values.first(last_passed_layout_->columns.size()), kept.log_joint};
    values = values.subspan(draw.values.size());
    tally_.add(draw.values, draw.log_joint);
    if (spool_ && settings_->format == DrawFormat::Tidy) append_tidy_rows(draw, rows_);
    if (spool_ && settings_->format == DrawFormat::Stan) append_stan_row(draw, kept.step, rows_);
    if (settings_->on_draw) settings_->on_draw(draw);
  }
  if (spool_) spool_->append(rows_);
}

void Chain::end_slice() {
  const Clock::time_point start = Clock::now();
  report_ = {};
  if (!warming_up()) sampler_->report(report_);
  if (!first_failed_draw_.empty()) {
    report_.warnings.push_back(
        {fmt::format("In chain {}, generated quantities were rejected in some draws, and are NaN "
                     "there. The first time: {}",
                     state_.number, first_failed_draw_.substr(0, first_failed_draw_.find('\n'))),
         true});
  }
  Archive archive;
  if (settings_->resumable) sampler_->transfer(archive);
  saving_time_ = Clock::now() - start;
  const std::uint32_t checksum = settings_->resumable ? extend_checksum(state_.spool_checksum, rows_) : 0;

  const std::scoped_lock lock(mutex_);
  warm_up_progress_ = sampler_->warm_up_progress();
  state_.sampling_position = random_.position();
  state_.generating_position = generating_random_.position();
  state_.iterations = iterations_;
  state_.first_failed_draw = first_failed_draw_;
  state_.sampler = archive.bytes();
  state_.draws += static_cast<std::int64_t>(kept_.size());
  state_.spool_bytes += rows_.size();
  if (!rows_.empty()) state_.spool_checksum = checksum;
  kept_.clear();
  values_.clear();
}

ChainProgress Chain::progress() const {
  const std::scoped_lock lock(mutex_);
  return {state_.number, warm_up_progress_, state_.draws - state_.earlier_draws,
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
}

ChainRecord Chain::record() const {
  ChainRecord record = report_;
  record.number = state_.number;
  record.first_draw = state_.earlier_draws + 1;
  record.draws = state_.draws - state_.earlier_draws;
  record.planned_draw = state_.planned_draws;
  record.warm_up_seconds = warm_up_seconds_;
  record.sampling_seconds = sampling_seconds_;
  return record;
}

void Chain::copy_rows(File& destination) const {
  if (spool_) spool_->read(state_.spool_bytes, [&](std::string_view rows) { destination.append(rows); });
}

}  // namespace jrjc

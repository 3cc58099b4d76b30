#include "jrjc/job.h"

#include <fmt/format.h>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "jrjc/error.h"
#include "jrjc/evidence.h"
#include "jrjc/generate.h"
#include "jrjc/report.h"
#include "runtime/api/shares.h"
#include "support/names.h"

namespace jrjc {
namespace {

Outcome outcome_of(const SampleResult& result) {
  if (result.interrupted) throw Interrupted();
  if (!result.summary) throw InputError("the saved run has all its draws; give --samples for more");
  const RunSummary& summary = *result.summary;
  return {.text = to_text(summary),
          .json = to_json(summary),
          .markdown = to_tables(summary, "markdown"),
          .latex = to_tables(summary, "latex"),
          .draw_files = {result.draw_files.begin(), result.draw_files.end()}};
}

SampleResult run_whole(const Request& request, const Callbacks& callbacks) {
  const std::string& command = request.command;
  const SampleOptions& options = request.options;
  if (command == "sample") return sample(request.target, request.data, options, callbacks);
  if (command == "evidence") return {evidence(request.target, request.data, options, callbacks)};
  if (command == "generate") return generate(request.target, request.data, request.files, options, callbacks);
  if (command == "report")
    return {.summary = write_report(request.files, options), .draw_files = request.files};
  if (command != "compare" && command != "summary")
    throw InputError(fmt::format("there is no command '{}'", printable(command)));
  SampleResult result{command == "compare" ? compare(request.files) : summarize_files(request.files)};
  if (!options.reference.empty()) set_reference(*result.summary, options.reference);
  if (command == "summary") result.draw_files = request.files;
  return result;
}

Outcome run(const Request& request, Callbacks callbacks) {
  if (request.stage.empty() && request.command == "validate") {
    const Validation found = validate(request.target, request.data, request.options, callbacks);
    return {.text = found.headline + '\n' + found.priors + found.recovery};
  }
  if (request.stage.empty()) return outcome_of(run_whole(request, callbacks));
  if (request.command != "sample" && request.command != "evidence")
    throw InputError("only sample and evidence have stages");
  if (request.stage == "plan") return plan_shares(request, callbacks);
  // The plan has given them.
  callbacks.on_note = nullptr;
  if (request.stage == "share") return {.share = compute_share(request, callbacks)};
  if (request.stage == "join") return outcome_of(join_shares(request, callbacks));
  throw InputError(fmt::format("there is no stage '{}'", printable(request.stage)));
}

class DrawCollector {
 public:
  void add(const Draw& draw) {
    const auto [entry, is_new] = blocks_.try_emplace({draw.chain, draw.layout->model_name});
    DrawBlock& block = entry->second;
    if (is_new) {
      block = {draw.layout->model_name, draw.chain};
      for (const Column& column : draw.layout->columns) block.columns.push_back(column.name);
    }
    block.rows.insert(block.rows.end(), {static_cast<double>(draw.number), draw.log_joint});
    block.rows.insert(block.rows.end(), draw.values.begin(), draw.values.end());
  }

  void move_to(std::vector<DrawBlock>& blocks) {
    for (auto& entry : blocks_) blocks.push_back(std::move(entry.second));
  }

 private:
  std::map<std::pair<int, std::string>, DrawBlock> blocks_;
};

/// Warm-up counts as half.
double share_done(std::span<const ChainProgress> chains) {
  double sum = 0;
  for (const ChainProgress& chain : chains) {
    sum += chain.warm_up;
    if (chain.planned_draws > 0)
      sum += static_cast<double>(chain.draws) / static_cast<double>(chain.planned_draws);
  }
  return chains.empty() ? 0 : sum / (2 * static_cast<double>(chains.size()));
}

}  // namespace

struct Job::State {
  std::atomic<bool> cancel = false;
  std::mutex mutex;
  std::condition_variable ended;
  bool has_ended = false;
  std::optional<double> progress;
  std::vector<std::string> lines;
  /// These two are the job's thread's until it has ended.
  Outcome outcome;
  std::exception_ptr failure;
};

Job::Job(Request request) : state_(std::make_shared<State>()) {
  std::thread([state = state_, request = std::move(request)] {
    const auto add_line = [&](std::string_view line) {
      const std::scoped_lock lock(state->mutex);
      state->lines.emplace_back(line);
    };
    const auto set_progress = [&](std::span<const ChainProgress> chains) {
      const std::scoped_lock lock(state->mutex);
      state->progress = share_done(chains);
    };
    try {
      DrawCollector draws;
      state->outcome = run(request, {.on_draw = [&](const Draw& draw) { draws.add(draw); },
                                     .on_progress = set_progress,
                                     .on_print = add_line,
                                     .on_note = add_line,
                                     .cancel = &state->cancel});
      draws.move_to(state->outcome.draws);
    } catch (...) {
      state->failure = std::current_exception();
    }
    const std::scoped_lock lock(state->mutex);
    state->has_ended = true;
    state->ended.notify_all();
  }).detach();
}

Job::~Job() { cancel(); }

bool Job::wait(double seconds) {
  std::unique_lock lock(state_->mutex);
  return state_->ended.wait_for(lock, std::chrono::duration<double>(seconds),
                                [&] { return state_->has_ended; });
}

void Job::cancel() { state_->cancel = true; }

std::optional<double> Job::progress() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->progress;
}

std::vector<std::string> Job::take_lines() {
  const std::scoped_lock lock(state_->mutex);
  return std::exchange(state_->lines, {});
}

Outcome Job::take_outcome() {
  if (!wait(0)) throw InputError("the job has not ended");
  if (state_->failure) std::rethrow_exception(state_->failure);
  return std::move(state_->outcome);
}

}  // namespace jrjc

// How a Machine runs the shares of a loop; see `passes::share_rows`.

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/model/machine.h"
#include "support/helper_threads.h"
#include "support/solver_failures.h"

namespace jrjc {

bool Machine::run_share(const abi::NativeCall& call, std::int64_t number) {
  share_arguments_.assign(1, &number);
  for (const native::Operand& buffer : std::span(call.operands, call.operands[0].columns))
    share_arguments_.push_back(buffer.values);
  Routine& routine = share_routines_[call.callback];
  routine.code = call.callback;
  context_.target = 0;
  context_.tape.length = 0;
  has_solver_failure_ = false;
  return stack_ ? run_recursive(routine, share_arguments_.data())
                : routine.code(&context_, &routine.frame, share_arguments_.data());
}

bool Machine::run_shares(const abi::NativeCall& call) {
  while (workers_.size() < HelperThreads::workers()) {
    Machine& worker = *workers_.emplace_back(std::make_unique<Machine>(module_, options_));
    worker.context_.globals = context_.globals;
    worker.is_worker_ = true;
  }
  const auto count = static_cast<std::size_t>(call.operands[0].rows);
  share_targets_.resize(count);
  // Shares start in order, so all before one that fails are run. A worker stops at its first failure, and the
  // earliest of those is the one that a single thread would have met.
  for (const auto& worker : workers_) worker->failed_share_ = count;
  std::atomic<std::size_t> last_wanted = count;
  const HelperThreads::Work work = [&](std::size_t share, std::size_t index) {
    Machine& worker = *workers_[index];
    if (share > last_wanted || share > worker.failed_share_) return;
    if (worker.shield([&] { return worker.run_share(call, static_cast<std::int64_t>(share)); })) {
      share_targets_[share] = worker.context_.target;
    } else {
      last_wanted = worker.failed_share_ = share;
    }
  };
  on_host_stack([&] { HelperThreads::share(count, work); });

  if (last_wanted == count) {
    for (const double target : share_targets_) context_.target += target;
    return true;
  }
  const Machine& first =
      **std::ranges::min_element(workers_, {}, [](const auto& worker) { return worker->failed_share_; });
  context_.message = first.context_.message;
  context_.values = first.context_.values;
  line_ = first.line_;
  thrown_ = first.thrown_;
  if (first.has_solver_failure_) SolverFailures::note();
  for (const auto& worker : workers_) {
    worker->line_.clear();
    worker->thrown_ = nullptr;
    worker->memory_.release(0);
  }
  return false;
}

}  // namespace jrjc

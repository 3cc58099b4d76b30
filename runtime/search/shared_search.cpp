#include "runtime/search/shared_search.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <cmath>

#include "jrjc/error.h"

namespace jrjc {

void SharedSearch::work() {
  std::shared_ptr<const search::Result> result;
  // Also when a callback of the host ends the thread.
  const std::shared_ptr<void> at_end(nullptr, [&](void* /*nothing*/) {
    const std::scoped_lock lock(mutex_);
    result_ = std::move(result);
    has_ended_ = true;
    ended_.notify_all();
  });
  search::Problem problem = problem_;
  problem.interrupt = &abandoned_;
  result =
      std::make_shared<search::Result>(search::run(problem, [this](double share) { progress_ = share; }));
}

std::shared_ptr<const search::Result> SharedSearch::poll() {
  constexpr std::chrono::milliseconds patience(10);
  if (problem_.interrupt != nullptr && *problem_.interrupt) throw Interrupted();
  std::unique_lock lock(mutex_);
  if (!thread_) thread_.emplace([this] { work(); });
  if (!ended_.wait_for(lock, patience, [&] { return has_ended_; }) || result_) return result_;
  try {
    if (!failure_) thread_->join();
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  std::rethrow_exception(failure_);
}

SearchHandle SearchHandle::for_chain(std::size_t chain) const {
  SearchHandle own = *this;
  own.chain_ = chain;
  return own;
}

bool SearchHandle::poll() {
  if (is_waiting()) result_ = search_->poll();
  return !is_waiting();
}

void SearchHandle::place(Density& density, State& state) const {
  if (!result_ || result_->starts.empty()) return;
  const std::vector<double>& start = result_->starts[(chain_ - 1) % result_->starts.size()];
  if (const double log_density = density.log_density(start); std::isfinite(log_density))
    state.move_to(start, log_density);
}

void SearchHandle::transfer(Archive& archive) {
  bool has_result = result_ != nullptr;
  archive(has_result);
  if (!has_result) return;
  // Saving changes nothing in it.
  if (!archive.loading()) return archive(const_cast<search::Result&>(*result_));
  archive.require(search_ != nullptr);
  search::Result loaded;
  archive(loaded);
  const std::size_t size = problem().coordinates.size();
  archive.require(
      (!loaded.has_mixture() || loaded.chart.quantiles.size() == size) &&
      loaded.chart.domain.belongs_to(problem().symmetry) &&
      std::ranges::all_of(loaded.starts, [&](const auto& start) { return start.size() == size; }));
  result_ = std::make_shared<search::Result>(std::move(loaded));
}

std::string unresolved_search(const std::string& subject, const std::string& doubt) {
  return fmt::format(
      "The search for the modes of {} is unresolved: {}. There may be mass that it did not find. Four times "
      "the --warmup buys four times the search.",
      subject, doubt);
}

}  // namespace jrjc

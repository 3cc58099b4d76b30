#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/search/search.h"
#include "support/threads.h"

namespace jrjc {

/// The one search of a posterior that all chains of a run share. It runs on threads of its own, from when it
/// is first asked for.
class SharedSearch {
 public:
  explicit SharedSearch(search::Problem problem) : problem_(std::move(problem)) {}
  SharedSearch(const SharedSearch&) = delete;
  SharedSearch& operator=(const SharedSearch&) = delete;
  ~SharedSearch() { abandoned_ = true; }

  [[nodiscard]] const search::Problem& problem() const { return problem_; }
  [[nodiscard]] double progress() const { return progress_; }
  /// Waits a little. Null if the search is still at work. Throws what it threw.
  std::shared_ptr<const search::Result> poll();

 private:
  void work();

  search::Problem problem_;
  std::atomic<bool> abandoned_ = false;
  std::atomic<double> progress_ = 0;

  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::shared_ptr<const search::Result> result_;
  std::exception_ptr failure_;
  /// Last, so that it is joined first.
  std::optional<AmpleThread> thread_;
};

/// One chain's hold on a search. The result is saved with the chain, since another processor would not
/// reproduce it. A search that was interrupted is made again.
class SearchHandle {
 public:
  /// For a posterior that is not searched. `may_have_modes` says whether its chain should look for itself.
  /// `doubt` says why that is not enough, if it is not.
  explicit SearchHandle(bool may_have_modes = true, std::string doubt = {})
      : may_have_modes_(may_have_modes), doubt_(std::move(doubt)) {}
  explicit SearchHandle(std::shared_ptr<SharedSearch> search) : search_(std::move(search)) {}

  /// Chains, which count from 1, start from its two halves in turn.
  [[nodiscard]] SearchHandle for_chain(std::size_t chain) const;

  [[nodiscard]] bool may_have_unsought_modes() const { return may_have_modes_; }
  [[nodiscard]] bool is_waiting() const { return search_ && !result_; }
  [[nodiscard]] double progress() const { return is_waiting() ? search_->progress() : 1; }
  /// Waits a little for the search, and returns whether it has ended. It draws no random number.
  bool poll();

  // The rest is for when it has ended.

  /// Whether there is an approximation of the whole posterior, with a kernel that uses it.
  [[nodiscard]] bool has_mixture() const { return result_ && result_->has_mixture(); }
  [[nodiscard]] const search::Problem& problem() const { return search_->problem(); }
  [[nodiscard]] const search::Result& result() const { return *result_; }
  /// As in search::Result.
  [[nodiscard]] std::string doubt() const { return result_ ? result_->doubt : doubt_; }
  /// Moves the state to this chain's start, if the search has one.
  void place(Density& density, State& state) const;

  void transfer(Archive& archive);

 private:
  std::shared_ptr<SharedSearch> search_;
  std::size_t chain_ = 1;
  bool may_have_modes_ = false;
  std::string doubt_;
  std::shared_ptr<const search::Result> result_;
};

/// A warning, given a doubt that is not empty. `subject` is like `model planet`.
std::string unresolved_search(const std::string& subject, const std::string& doubt);

}  // namespace jrjc

#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "support/threads.h"

namespace jrjc {

/// Threads that have no task of their own, and so take shares of other threads' evaluations. None is started
/// before there is work to share.
class HelperThreads {
 public:
  explicit HelperThreads(std::size_t count) : count_(count) {}
  ~HelperThreads();

  /// While it lives, `share` on this thread uses these helpers, if any are given. A thread's evaluators
  /// belong to kernels, moves and families, which need not know of threads.
  class Scope {
   public:
    explicit Scope(HelperThreads* helpers);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    HelperThreads* outer_;
  };

  /// `worker` is 0 on the thread that calls `share`, and below `workers()` on any. It must not throw.
  using Work = std::function<void(std::size_t item, std::size_t worker)>;

  /// This thread and its helpers.
  static std::size_t workers();
  /// Calls `work` with 0 to `count - 1`, here and on those of this thread's helpers that are idle.
  static void share(std::size_t count, const Work& work);

 private:
  struct Job;

  void post(Job& job);
  void withdraw(Job& job);
  void serve(std::size_t worker);

  const std::size_t count_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// How many times a job has been posted, or the helpers told to stop.
  std::atomic<std::size_t> changes_ = 0;
  std::vector<Job*> jobs_;
  bool can_start_ = true;
  bool is_stopping_ = false;
  std::deque<AmpleThread> threads_;
};

}  // namespace jrjc

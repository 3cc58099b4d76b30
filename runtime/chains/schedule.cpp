#include "runtime/chains/schedule.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>

#include "jrjc/error.h"
#include "support/helper_threads.h"

namespace jrjc {
namespace {

constexpr std::chrono::milliseconds supervision_interval(5);

class Queue {
 public:
  explicit Queue(std::deque<Chain>& chains) {
    for (Chain& chain : chains) waiting_.push_back(&chain);
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty() && !failure_) {
      Chain* chain = waiting_.front();
      waiting_.pop_front();
      ++running_;
      lock.unlock();
      const bool unfinished = guarded([&] { return chain->run_slice(); });
      lock.lock();
      --running_;
      if (unfinished) waiting_.push_back(chain);
    }
    ended_.notify_one();
  }

  /// Returns false if `action` throws.
  bool guarded(const std::function<bool()>& action) {
    try {
      return action();
    } catch (const Interrupted&) {
      interrupted_ = true;
    } catch (const ForcedUnwind&) {
      fail(thread_ended());
      throw;
    } catch (...) {
      fail(std::current_exception());
    }
    return false;
  }

  /// Waits a little for the end of the work, and returns whether it has come.
  bool wait() {
    std::unique_lock lock(mutex_);
    return ended_.wait_for(lock, supervision_interval,
                           [&] { return failure_ || (waiting_.empty() && running_ == 0); });
  }

  /// Once the threads have ended.
  [[nodiscard]] bool outcome() const {
    if (failure_) std::rethrow_exception(failure_);
    return !interrupted_;
  }

 private:
  void fail(std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
  }

  std::mutex mutex_;
  std::condition_variable ended_;
  std::deque<Chain*> waiting_;
  std::size_t running_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace

bool run_chains(std::deque<Chain>& chains, std::size_t threads, const std::function<void()>& supervise) {
  Queue queue(chains);
  {
    HelperThreads helpers(threads - std::min(threads, chains.size()));
    const auto work = [&] {
      const HelperThreads::Scope helped(&helpers);
      queue.work();
    };
    std::deque<AmpleThread> workers;
    queue.guarded([&] {
      while (workers.size() < std::min(threads, chains.size())) workers.emplace_back(work);
      while (!queue.wait()) supervise();
      return true;
    });
  }
  return queue.outcome();
}

}  // namespace jrjc

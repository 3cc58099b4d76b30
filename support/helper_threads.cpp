#include "support/helper_threads.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "jrjc/error.h"

namespace jrjc {
namespace {

/// The next gradient mostly comes within this, and waking a thread takes about as long.
constexpr std::chrono::microseconds wakefulness(100);

/// More helpers than this allows would mostly wait, on cores that others may need.
constexpr std::size_t items_per_helper = 4;

thread_local HelperThreads* helpers_of_thread = nullptr;

}  // namespace

struct HelperThreads::Job {
  const std::size_t count;
  const Work& work;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> busy_helpers = 0;

  void run(std::size_t worker) {
    for (std::size_t item = next++; item < count; item = next++) work(item, worker);
  }
};

HelperThreads::Scope::Scope(HelperThreads* helpers) : outer_(std::exchange(helpers_of_thread, helpers)) {}
HelperThreads::Scope::~Scope() { helpers_of_thread = outer_; }

HelperThreads::~HelperThreads() {
  const LibraryScope scope;
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    ++changes_;
  }
  changed_.notify_all();
  threads_.clear();
}

std::size_t HelperThreads::workers() {
  return 1 + (helpers_of_thread != nullptr ? helpers_of_thread->count_ : 0);
}

void HelperThreads::share(std::size_t count, const Work& work) {
  Job job{count, work};
  if (workers() == 1) return job.run(0);
  helpers_of_thread->post(job);
  job.run(0);
  helpers_of_thread->withdraw(job);
}

void HelperThreads::post(Job& job) {
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(&job);
    std::size_t wanted = 0;
    for (const Job* open : jobs_) wanted += std::max<std::size_t>(open->count / items_per_helper, 1);
    try {
      while (can_start_ && threads_.size() < std::min(wanted, count_)) {
        const LibraryScope scope;
        threads_.emplace_back([this, worker = threads_.size() + 1] { serve(worker); });
      }
    } catch (const RunError&) {
      // Fewer threads give the same result.
      can_start_ = false;
    }
    ++changes_;
  }
  changed_.notify_all();
}

void HelperThreads::withdraw(Job& job) {
  {
    const std::scoped_lock lock(mutex_);
    std::erase(jobs_, &job);
  }
  while (job.busy_helpers != 0) std::this_thread::yield();
}

void HelperThreads::serve(std::size_t worker) {
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    const auto open = std::ranges::find_if(jobs_, [](const Job* job) { return job->next < job->count; });
    if (open != jobs_.end()) {
      Job& job = **open;
      ++job.busy_helpers;
      lock.unlock();
      job.run(worker);
      --job.busy_helpers;
      lock.lock();
      continue;
    }
    const auto has_changed = [this, seen = changes_.load()] { return changes_ != seen; };
    lock.unlock();
    const auto until = std::chrono::steady_clock::now() + wakefulness;
    while (!has_changed() && std::chrono::steady_clock::now() < until) std::this_thread::yield();
    lock.lock();
    changed_.wait(lock, has_changed);
  }
}

}  // namespace jrjc

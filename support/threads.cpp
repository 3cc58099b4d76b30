#include "support/threads.h"

#include <sched.h>
#include <algorithm>
#include <atomic>
#include <deque>
#include <system_error>
#include <vector>

#include "jrjc/error.h"
#include "support/helper_threads.h"

namespace jrjc {
namespace {

// Address space only: a page takes memory once it is touched.
constexpr std::size_t stack_bytes = std::size_t{128} << 20;

}  // namespace

AmpleThread::AmpleThread(std::function<void()> work) : work_(std::move(work)) {
  const auto start = [](void* argument) -> void* {
    auto& self = *static_cast<AmpleThread*>(argument);
    adopt_host_environment(self.host_environment_);
    const LibraryScope scope;
    try {
      self.work_();
    } catch (const ForcedUnwind&) {
      self.failure_ = thread_ended();
      throw;
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const int status = pthread_create(&thread_, &attributes, start, this);
  pthread_attr_destroy(&attributes);
  if (status != 0) throw RunError("cannot start a thread: " + std::generic_category().message(status));
}

AmpleThread::~AmpleThread() {
  if (!joined_) pthread_join(thread_, nullptr);
}

void AmpleThread::join() {
  pthread_join(thread_, nullptr);
  joined_ = true;
  if (failure_) std::rethrow_exception(failure_);
}

std::exception_ptr thread_ended() {
  return std::make_exception_ptr(RunError("a callback ended the thread that called it"));
}

void in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work) {
  const LibraryScope scope;
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  {
    HelperThreads helpers(threads - std::min(count, threads));
    std::deque<AmpleThread> workers;
    while (workers.size() < std::min(count, threads)) {
      workers.emplace_back([&] {
        const HelperThreads::Scope helped(&helpers);
        for (std::size_t item = next++; item < count; item = next++) {
          try {
            work(item);
          } catch (const ForcedUnwind&) {
            failures[item] = thread_ended();
            next = count;
            throw;
          } catch (...) {
            failures[item] = std::current_exception();
            next = count;
          }
        }
      });
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

std::size_t available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

}  // namespace jrjc

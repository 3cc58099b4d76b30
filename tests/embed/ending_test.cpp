// The host ends a thread, or the process, while the library is at work.

#include <pthread.h>

#include <cstdio>
#include <latch>
#include <memory>
#include <thread>

#include "jrjc/jrjc.h"
#include "tests/embed/child.h"
#include "tests/embed/support.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

const std::string normal = "parameters { real x; } model { x ~ normal(0, 1); }";
const SampleOptions endless{.chains = 2, .samples = 1'000'000, .thin = 1'000'000, .cache = false};

/// A thread of the host, which must be unwound to its start rather than return.
class EndedThread {
 public:
  explicit EndedThread(std::function<void()> work) : work_(std::move(work)) {
    REQUIRE(pthread_create(&thread_, nullptr, start, this) == 0);
  }
  EndedThread(const EndedThread&) = delete;
  ~EndedThread() {
    pthread_join(thread_, nullptr);
    CHECK(!has_returned_);
    CHECK(held_.use_count() == 1);
  }

  void cancel() const { pthread_cancel(thread_); }

 private:
  static void* start(void* argument) {
    auto& self = *static_cast<EndedThread*>(argument);
    const std::shared_ptr<int> released_by_unwinding = self.held_;
    self.work_();
    self.has_returned_ = true;
    return nullptr;
  }

  std::function<void()> work_;
  std::shared_ptr<int> held_ = std::make_shared<int>();
  bool has_returned_ = false;
  pthread_t thread_{};
};

void check_unwound(std::function<void()> work) { const EndedThread thread(std::move(work)); }

Target single(const std::string& source, const std::vector<HostFunction>& functions = {}) {
  return Target().add_model("m", Program::from_source(source, "m.stan", {}, functions));
}

TEST_CASE("pthread_cancel ends a thread that samples") {
  if (!in_child()) return;
  const Folder folder;
  SampleOptions options = endless;
  options.output = folder / "draws.csv";
  for (const Target& target : {single(normal), small_space()}) {
    std::atomic<int> reports = 0;
    const EndedThread thread([&] { sample(target, {}, options, {.on_progress = [&](auto) { ++reports; }}); });
    while (reports < 2) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    thread.cancel();
  }
  CHECK(folder.names().empty());
  CHECK(run(single(normal), {}, {.cache = false}).draws == 4000);
}

TEST_CASE("pthread_cancel waits for a compilation and passes through the C API") {
  if (!in_child()) return;
  jrjc_program* program = nullptr;
  jrjc_target* target = nullptr;
  jrjc_model* model = nullptr;
  jrjc_result* result = nullptr;
  check_unwound([&] {
    pthread_cancel(pthread_self());
    jrjc_program_from_source(normal.c_str(), nullptr, nullptr, &program);
    jrjc_model_compile(program, nullptr, nullptr, &model);
    jrjc_target_create(&target);
    jrjc_target_add_model(target, "m", program, nullptr, nullptr);
    jrjc_sample(target, nullptr, nullptr, &result);
  });
  CHECK(jrjc_model_dimension(model) == 1);
  CHECK(result == nullptr);
  jrjc_model_free(model);
  jrjc_target_free(target);
  jrjc_program_free(program);
}

TEST_CASE("a callback that ends the host's thread unwinds it through compiled code") {
  if (!in_child()) return;
  const HostFunction leave{.name = "leave", .value = [](auto, auto) { pthread_exit(nullptr); }};
  const std::string declared = "functions { real leave(real x); ";
  for (const std::string& source : {
           declared + "} parameters { real x; } model { target += leave(x); }",
           declared + "} parameters { real x; } model { print(x); }",
           declared + R"(real deep(real x, int n) { return n == 0 ? leave(x) : sin(deep(x, n - 1)); } }
                         parameters { real x; } model { target += deep(x, 50); })",
           declared + R"(vector rate(real t, vector y) { return [leave(y[1])]'; } }
                         parameters { real x; } model { target += ode_rk45(rate, [x]', 0, {1.0})[1]; })",
           declared + R"(vector rate(real t, vector y) { return [leave(y[1])]'; } }
                         parameters { real x; } model { target += ode_bdf(rate, [x]', 0, {1.0})[1]; })",
       }) {
    CAPTURE(source);
    Workspace workspace =
        workspace_of(source, {leave}, {}, {.cache = false, .on_print = [](auto) { pthread_exit(nullptr); }});
    check_unwound([&] { workspace.log_density(Numbers{1}); });
  }
  check_unwound(
      [] { sample(small_space(), {}, endless, {.on_progress = [](auto) { pthread_exit(nullptr); }}); });
}

TEST_CASE("a callback that ends a thread of the library fails the call") {
  if (!in_child()) return;
  const auto check = [](const Target& target, const Callbacks& callbacks) {
    check_refused<RunError>([&] { sample(target, {}, {.cache = false}, callbacks); }, "ended the thread");
  };
  check(small_space(), {.on_draw = [](const Draw&) { pthread_exit(nullptr); }});
  // While the data are bound, while a start is sought, and in a chain.
  for (const std::string source :
       {"transformed data { print(1); }", "model { print(1); }", "generated quantities { print(1); }"}) {
    CAPTURE(source);
    check(single(source), {.on_print = [](auto) { pthread_exit(nullptr); }});
  }
  check_refused<RunError>(
      [] {
        workspace_of("transformed data { print(1); }", {}, {},
                     {.cache = false, .on_print = [](auto) { pthread_exit(nullptr); }});
      },
      "ended the thread");
}

TEST_CASE("the process may exit while other threads parse and compile and sample") {
  if (!in_child()) return;
  std::latch busy(3);
  const auto repeat = [&](const std::function<void()>& work) {
    std::thread([&busy, work] {
      work();
      busy.count_down();
      while (true) work();
    }).detach();
  };
  const Program program = Program::from_source(normal);
  // Each thread owns what it reads, since this file's statics are destroyed at exit too.
  repeat([source = normal] { Program::from_source(source); });
  repeat([program] { CompiledModel(program, {}, {.cache = false}); });
  repeat([program] { run(Target().add_model("m", program), {}, {.samples = 50, .cache = false}); });
  busy.wait();

  // Streams are flushed after every static has been destroyed. This one then gives the threads time to fail.
  const auto linger = [](void*, const char*, std::size_t size) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    return static_cast<ssize_t>(size);
  };
  std::fputc('.', fopencookie(nullptr, "w", {.write = linger}));
  std::exit(0);
}

}  // namespace
}  // namespace jrjc::test

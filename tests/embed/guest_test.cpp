// The library as a guest in another's process.

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "tests/embed/support.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

/// What `action` writes to standard output and standard error.
std::string output_of(const std::function<void()>& action) {
  const Folder folder;
  const int file = open((folder / "output").c_str(), O_WRONLY | O_CREAT, 0600);
  const std::array saved = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
  const auto redirect = [](int output, int errors) {
    std::cout.flush();
    std::fflush(nullptr);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
  };
  redirect(file, file);
  CHECK_NOTHROW(action());
  redirect(saved[0], saved[1]);
  for (const int descriptor : {file, saved[0], saved[1]}) close(descriptor);
  return content_of(folder / "output");
}

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int number = 1; number < SIGRTMIN; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

void on_stack_of(std::size_t bytes, std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  const auto start = [](void* argument) -> void* {
    CHECK_NOTHROW((*static_cast<std::function<void()>*>(argument))());
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

struct Footprint {
  std::int64_t heap_bytes = 0;
  std::int64_t code_bytes = 0;
};

Footprint footprint() {
  const struct mallinfo2 heap = mallinfo2();
  Footprint now{.heap_bytes = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd)};
  std::ifstream maps("/proc/self/maps");
  for (std::string range, access, rest; maps >> range >> access && std::getline(maps, rest);) {
    if (access[2] == 'x')
      now.code_bytes += static_cast<std::int64_t>(
          std::stoull(range.substr(range.find('-') + 1), nullptr, 16) - std::stoull(range, nullptr, 16));
  }
  return now;
}

TEST_CASE("the library prints nothing and handles no signal, whatever the model does") {
  const auto handlers = signal_handlers();
  const std::string output = output_of([] {
    check_refused([] { workspace_of("model { real x = ; $ }"); }, "m.stan:1:");
    Workspace workspace = workspace_of(R"(
      functions { vector explode(real t, vector y) { return exp(y .* y); } }
      parameters { real x; }
      model {
        print(x);
        if (x > 2) fatal_error("stop");
        target += ode_bdf(explode, [x]', 0, {100.0})[1];
      })",
                                       {}, {}, {.cache = true});
    CHECK(workspace.log_density(Numbers{1}) == -INFINITY);
    check_refused([&] { workspace.log_density(Numbers{3}); }, "stop");
    const Folder folder;
    sample(small_space(), Data().add_scalar("spare", 1),
           {.chains = 1, .samples = 20, .output = folder / "draws.csv", .checkpoint = folder / "run"});
  });
  CHECK(output == "");
  CHECK(signal_handlers() == handlers);
}

TEST_CASE("bad models are errors, also on a thread with a small stack") {
  on_stack_of(std::size_t{1} << 20, [] {
    const auto fault = [](const std::string& statements, const std::string& words) {
      const std::string source = R"(
        functions { real deep(real x, int n) { return n == 0 ? x : sin(deep(x, n - 1)); } }
        parameters { real x; } model { int one = x > 0; )" +
                                 statements + "}";
      Workspace workspace = workspace_of(source);
      check_refused([&] { evaluated(workspace, {1}); }, words);
    };
    fault("target += deep(x, -1);", "recurs");
    fault("target += 1 %/% (one - 1);", "zero");
    fault("target += [x, x][one + 2];", "3");
    fault("matrix[100000 * one, 100000] huge; target += huge[one, one];", "limit");

    std::string sum = "x";
    for (int term = 1; term < 990; ++term) sum += " + x";
    Workspace workspace = workspace_of("parameters { real x; } model { target += log(" + sum + "); }");
    CHECK(workspace.explain_rejection(Numbers{-1}).find("m.stan:1:") != std::string::npos);
  });
}

TEST_CASE("a thousand cycles of compile and free hold memory flat") {
  const auto cycle = [](int number) {
    // Each program differs, in a name and in a constant.
    const std::string name = "x" + std::to_string(number);
    Workspace workspace =
        workspace_of("parameters { real " + name + "; } model { target += " + std::to_string(number) + " * " +
                         name + "; }",
                     {}, {}, {.transforms = false, .cache = false});
    CHECK(workspace.log_density(Numbers{2}) == 2 * number);
  };
  constexpr int settling = 20;
  for (int number = 0; number < settling; ++number) cycle(number);
  const Footprint before = footprint();
  for (int number = settling; number < settling + 1000; ++number) cycle(number);
  const Footprint after = footprint();
  INFO("the heap grew by ", after.heap_bytes - before.heap_bytes, " bytes");
  CHECK(after.heap_bytes - before.heap_bytes < 32'000);
  CHECK(after.code_bytes == before.code_bytes);
}

}  // namespace
}  // namespace jrjc::test

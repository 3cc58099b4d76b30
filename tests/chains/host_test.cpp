// A run in a process that does other things meanwhile.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "jrjc/error.h"
#include "jrjc/options.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE_FIXTURE(Folder,
                  "no draw is delivered after cancelling, and resuming delivers each of the rest once") {
  std::atomic<bool> cancel = false;
  std::map<int, std::vector<double>> drawn;
  int count = 0;
  const Callbacks callbacks{.on_draw =
                                [&](const Draw& draw) {
                                  drawn[draw.chain].push_back(draw.log_joint);
                                  if (++count % 150 == 0) cancel = true;
                                },
                            .cancel = &cancel};
  SampleOptions options{.threads = 3, .warmup = 50, .samples = 100, .thin = 3, .checkpoint = path / "run"};
  CHECK(sample(small_space(), {}, options, callbacks).summary->draws == 150);
  CHECK(count == 150);
  for (const int total : {300, 400}) {
    cancel = false;
    sample(small_space(), {}, {.thin = 3, .checkpoint = path / "run", .resume = path / "run"}, callbacks);
    CHECK(count == total);
  }
  const auto in_parts = std::exchange(drawn, {});
  sample(small_space(), {}, options, {.on_draw = callbacks.on_draw});
  CHECK((drawn == in_parts));
}

TEST_CASE_FIXTURE(Folder, "a run keeps its files together when the working directory changes") {
  const Folder elsewhere;
  const fs::path home = fs::current_path();
  fs::current_path(path);
  const SampleResult result =
      sample(small_space(), {},
             {.chains = 1, .samples = 50, .output = "d.csv", .report = "r.html", .checkpoint = "run"},
             {.on_draw = [&](const Draw&) { fs::current_path(elsewhere.path); }});
  fs::current_path(home);
  CHECK(names() == std::vector<std::string>{"d.csv", "r.html", "run.chain-1.rjckpt"});
  CHECK(elsewhere.names().empty());
  CHECK(run(small_space(), {}, {.samples = 5, .resume = result.checkpoint}).draws == 5);
}

TEST_CASE_FIXTURE(Folder, "an output pipe that closes is a failed write, not a signal") {
  const auto earlier = std::signal(SIGPIPE, SIG_DFL);
  REQUIRE(mkfifo((path / "pipe").c_str(), 0600) == 0);
  std::thread reader([&] { close(open((path / "pipe").c_str(), O_RDONLY)); });
  CHECK_THROWS_AS(sample(small_space(), {}, {.output = path / "pipe"}), RunError);
  reader.join();
  std::signal(SIGPIPE, earlier);
}

TEST_CASE("options are set by name, and a bad value changes nothing") {
  SampleOptions options;
  set_option(options, "samples", "1e+05");
  set_option(options, "seed", "-2");
  set_option(options, "force", "true");
  check_refused([&] { set_option(options, "samples", "many"); }, {"--samples", "'many'"});
  CHECK(options.samples == 100'000);
  CHECK(options.seed == ~std::uint64_t{1});
  CHECK(options.force);
  CHECK(compile_options(options).seed == options.seed);
  set_option(options, "thin", "0");
  check_refused([&] { validate(small_space(), {}, options); }, {"--thin is 0", "from 1 to 1000000"});
}

}  // namespace
}  // namespace jrjc::test

// Runs that are killed, interrupted or denied disk space.

#include <random>

#include "runtime/chains/checkpoint.h"
#include "tests/cli/process.h"

namespace jrjc::test {
namespace {

namespace fs = std::filesystem;

const Words counts{"sample",
                   example("counts/poisson.stan"),
                   example("counts/negative_binomial.stan"),
                   "--data",
                   example("counts/data.json"),
                   "--chains",
                   "3",
                   "--quiet"};
const Words saving{"--checkpoint", "state", "--checkpoint-every", "0"};

std::vector<fs::path> files_starting(const Folder& folder, const std::string& start) {
  std::vector<fs::path> paths;
  for (const std::string& name : folder.names()) {
    if (name.starts_with(start) && name.ends_with(".csv")) paths.push_back(folder / name);
  }
  return paths;
}

TEST_CASE("a run that is killed at 50 random moments resumes to the unbroken run each time") {
  const Words length{"--warmup", "300", "--samples", "1500"};
  const Folder reference;
  const auto has_checkpoint = [](const Folder& folder) {
    return fs::exists(folder / "state.chain-1.rjckpt");
  };
  Process unbroken(reference, counts + length + saving + Words{"--output", "whole.csv"});
  wait_until([&] { return has_checkpoint(reference); });
  const auto start = std::chrono::steady_clock::now();
  REQUIRE(unbroken.wait().status == 0);
  const auto duration = std::chrono::steady_clock::now() - start;
  const std::vector<std::string> expected = rows_of({reference / "whole.csv"});

  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    CAPTURE(trial);
    const Folder folder;
    Process first(folder, counts + length + saving + Words{"--output", "part1.csv"});
    wait_until([&] { return has_checkpoint(folder); });
    std::this_thread::sleep_for(duration * (random() % 1000) / 1000);
    first.stop(SIGKILL);
    jrjc(folder, counts + saving + Words{"--resume", "state", "--output", "part2.csv"});
    CHECK((rows_of(files_starting(folder, "part")) == expected));
    CHECK(folder.names().size() == 4);
  }
}

TEST_CASE_FIXTURE(Folder, "Ctrl-C and SIGTERM leave readable draws and a checkpoint") {
  write("m.stan",
        "parameters { real x; } model { x ~ normal(0, 1); } generated quantities { real y = normal_rng(x, "
        "1); }");
  const Words run{"sample", "m.stan", "--chains", "1", "--thin", "50", "--quiet"};
  const auto has_draws = [&] {
    std::error_code gone;
    return std::ranges::any_of(names(), [&](const std::string& name) {
      return name.ends_with(".rjdraws") && fs::file_size(path / name, gone) > 0 && !gone;
    });
  };
  Process first(*this, run + saving + Words{"--samples", "100000000", "--output", "part1.csv"});
  wait_until(has_draws);
  CHECK(first.stop(SIGINT).status == 130);
  CHECK(warns(summary_of({path / "part1.csv"}), "stopped before its last draw"));

  // Stan's format survives being killed too.
  Process second(*this, run + saving + Words{"--resume", "state", "--output", "lost.csv"});
  wait_until(has_draws);
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
  second.stop(SIGKILL);
  Process third(*this, run + Words{"--resume", "state", "--checkpoint", "later", "--output", "part2.csv"});
  wait_until([&] { return fs::exists(path / "later.chain-1.rjckpt"); });
  CHECK(third.stop(SIGTERM).status == 130);
  jrjc(*this, run + Words{"--resume", "later", "--samples", "5", "--output", "part3.csv"});

  const std::vector<fs::path> parts = files_starting(*this, "part");
  jrjc(*this, run + Words{"--samples", std::to_string(summary_of(parts).draws), "--output", "whole.csv"});
  CHECK((rows_of(parts) == rows_of({path / "whole.csv"})));
}

TEST_CASE_FIXTURE(Folder, "a killed run that asked for no checkpoints is not started over by mistake") {
  write("m.stan", "parameters { real x; } model { x ~ normal(0, 1); }");
  const Words run{"sample", "m.stan",   "--chains", "1", "--thin", "50", "--checkpoint-every",
                  "0",      "--output", "draws.csv"};
  Process first(*this, run + Words{"--samples", "100000000"});
  wait_until([&] {
    const std::optional<Checkpoint> saved = peek_checkpoint(path / "draws.csv.chain-1.rjckpt");
    return saved && saved->has_unwritten_draws();
  });
  jrjc(*this, run, 2, {"still running"});
  first.stop(SIGKILL);
  jrjc(*this, run, 2, {"--resume draws.csv"});
  jrjc(*this, run + Words{"--resume", "draws.csv", "--samples", "1"});
  CHECK(summary_of({path / "draws.csv"}).draws > 1);
  CHECK(names() == Words{"draws.csv", "m.stan"});
}

TEST_CASE_FIXTURE(Folder, "a program past a limit is refused") {
  const auto refuses = [&](const std::string& program, const std::string& words) {
    write("m.stan", program);
    jrjc(*this, {"sample", "m.stan", "--chains", "1"}, 2, {"m.stan:1:", words});
  };
  // Each function's body is `body`, with the function before it for each `@`.
  const auto tower = [](int height, const std::string& body) {
    std::string text = "functions { real f0(real x) { return x; }";
    for (int i = 1; i <= height; ++i) {
      text += "real f" + std::to_string(i) + "(real x) { return ";
      for (const char letter : body)
        text += letter == '@' ? "f" + std::to_string(i - 1) : std::string(1, letter);
      text += "; }";
    }
    return text + "} parameters { real x; } model { target += f" + std::to_string(height) + "(x); }";
  };
  std::string long_sum = "@(x)";
  for (int i = 0; i < 900; ++i) long_sum += "+1";
  refuses(tower(60, "@(@(x))"), "100000 calls");
  refuses(tower(40, long_sum), "nested too deeply");
  refuses(tower(2000, "x"), "at most 2000 functions");
  refuses("functions { real f(real x) { return f(x) + 1; } } transformed data { real y = f(1); }",
          "too deep");
  refuses("parameters { vector[400000000] x; }", "the limit is 10000000");
  refuses("transformed data { array[65536, 65536, 65536, 65536] real x; x[1, 1, 1, 2] = 1; }",
          "the limit is");
  write("large.json", std::string(17 << 20, ' '));
  jrjc(*this, {"sample", "large.json"}, 2, {"at most 16 MiB"});
}

TEST_CASE_FIXTURE(Folder, "a model in an endless loop answers Ctrl-C") {
  write("m.stan", R"(parameters { real x; } model { x ~ normal(0, 1); }
                     generated quantities { real y = 1; print("looping"); while (y > 0) y = sqrt(y + x * x); })");
  Process process(*this, {"sample", "m.stan", "--checkpoint", "state"});
  wait_until([&] { return process.has_said("looping"); });
  CHECK(process.stop(SIGINT).status == 130);
  CHECK(fs::exists(path / "state.chain-4.rjckpt"));
}

TEST_CASE("a failed write stops the run, names the file and keeps the last good checkpoint") {
  const Words length{"--warmup", "100", "--samples", "3000"};
  const Folder reference;
  jrjc(reference, counts + length + Words{"--output", "whole.csv"});
  const auto size = static_cast<rlim_t>(fs::file_size(reference / "whole.csv"));
  // The first limit stops a chain's spool, and the second the file that joins them.
  for (const rlim_t limit : {size / 5, size / 2}) {
    const Folder folder;
    const std::string earlier = content_of(reference / "whole.csv");
    folder.write("draws.csv", earlier);
    const Outcome failed =
        Process(folder, counts + length + saving + Words{"--output", "draws.csv"}, limit).wait();
    CHECK(failed.status == 1);
    CHECK_MESSAGE(failed.err.find("draws.csv") != std::string::npos, failed.err);
    CHECK((content_of(folder / "draws.csv") == earlier));
    jrjc(folder, counts + saving + Words{"--resume", "state", "--output", "draws.csv"});
    CHECK((rows_of({folder / "draws.csv"}) == rows_of({reference / "whole.csv"})));
    CHECK(folder.names().size() == 4);
  }
}

TEST_CASE_FIXTURE(Folder, "memory does not grow with the length of a run") {
  const auto peak = [&](const std::string& samples) {
    return jrjc(*this,
                {"sample", example("prior-scale/space.rj.json"), "--data", example("prior-scale/data.json"),
                 "--sampler", "rw", "--samples", samples, "--output", "draws.csv", "--no-cache"})
        .peak_kilobytes;
  };
  CHECK(2 * peak("250000") < 3 * peak("25000"));
}

}  // namespace
}  // namespace jrjc::test

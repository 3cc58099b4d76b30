// What cmdstanpy, cmdstanr, ArviZ and stansummary need of Stan's CSV.

#include <atomic>

#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

namespace fs = std::filesystem;

Target program(const std::string& source) { return Target().add_model("m", Program::from_source(source)); }

TEST_CASE_FIXTURE(Folder, "arrays of tuples have Stan's names and order, and read back") {
  const Target target = program(R"(generated quantities {
    array[2, 2] tuple(int, vector[2]) t;
    for (i in 1:2) for (j in 1:2) t[i, j] = (10 * i + j, [100 * i + 10 * j + 1, 100 * i + 10 * j + 2]');
    tuple(real, array[2] tuple(real, real)) u = (1, {(2, 3), (4, 5)});
    real last = 6;
  })");
  const RunSummary summary = run(target, {}, {.chains = 1, .samples = 5, .output = path / "d.csv"});
  CHECK(
      content_of(path / "d.csv")
          .find(
              "energy__,t.1.1:1,t.1.1:2.1,t.1.1:2.2,t.2.1:1,t.2.1:2.1,t.2.1:2.2,t.1.2:1,t.1.2:2.1,t.1.2:2.2,"
              "t.2.2:1,t.2.2:2.1,t.2.2:2.2,u:1,u:2.1:1,u:2.1:2,u:2.2:1,u:2.2:2,last\n") != std::string::npos);
  CHECK(
      rows_of({path / "d.csv"}).at(4).ends_with(",11,111,112,21,211,212,12,121,122,22,221,222,1,2,3,4,5,6"));
  CHECK(to_json(summary_of({path / "d.csv"})) == to_json(summary));
}

TEST_CASE_FIXTURE(Folder,
                  "long whole numbers, no warm-up and no parameters are written as the readers want") {
  run(program("generated quantities { vector[4] v = [8e9, -2147483648.0, 2147483647, 8e9 + 0.5]'; }"), {},
      {.chains = 1, .warmup = 0, .samples = 1, .output = path / "d.csv"});
  CHECK(rows_of({path / "d.csv"}).at(0).ends_with(",8e+09,-2.147483648e+09,2147483647,8000000000.5"));
  const std::string text = content_of(path / "d.csv");
  CHECK(text.find("num_warmup = 1\n") != text.npos);
  CHECK(text.find("metric = unit_e\n") != text.npos);
  CHECK(text.find("mass matrix") == text.npos);
}

TEST_CASE_FIXTURE(Folder, "an interrupted run's files are of one length, and the rest comes on resuming") {
  const Target target = Target().add_model("m", normals({{"x", 0, 1}}));
  const auto options = [&](const std::string& name, std::optional<std::int64_t> samples) {
    return SampleOptions{.chains = 2, .threads = 1, .warmup = 20, .samples = samples, .output = path / name};
  };
  const auto files = [&](const std::vector<std::string>& runs, const std::string& chain) {
    std::vector<fs::path> paths;
    for (const std::string& name : runs) paths.push_back(path / (name + "_" + chain + ".csv"));
    return paths;
  };
  run(target, {}, options("whole", 9000));

  std::atomic<bool> cancel = false;
  std::array<std::int64_t, 2> drawn{};
  const auto stop_when_uneven = [&](const Draw& draw) {
    drawn.at(draw.chain - 1) = draw.number;
    cancel = std::min(drawn[0], drawn[1]) > 0 && std::abs(drawn[0] - drawn[1]) > 3;
  };
  const SampleResult first =
      sample(target, {}, options("a", 9000), {.on_draw = stop_when_uneven, .cancel = &cancel});
  REQUIRE(first.interrupted);
  const std::int64_t shortest = std::min(drawn[0], drawn[1]);
  CHECK(first.summary->draws == 2 * shortest);
  CHECK(to_json(summary_of(first.draw_files)) == to_json(*first.summary));

  // Fewer are asked for than one chain has in hand.
  SampleOptions rest = options("b", 2);
  rest.resume = first.checkpoint;
  rest.checkpoint = path / "state";
  CHECK(run(target, {}, rest).draws == 4);
  rest.resume = rest.checkpoint;
  rest.output = path / "c";
  rest.samples = 9000 - shortest - 2;
  run(target, {}, rest);
  for (const std::string chain : {"1", "2"}) {
    CHECK(std::ssize(rows_of(files({"a"}, chain))) == shortest);
    CHECK((rows_of(files({"a", "b", "c"}, chain)) == rows_of(files({"whole"}, chain))));
  }
}

TEST_CASE_FIXTURE(Folder, "what Stan's other methods write is not taken for draws") {
  for (const std::string method : {"optimize", "variational", "pathfinder", "laplace"}) {
    const auto file = write("fit.csv", "# method = " + method + "\n#   " + method + "\nlp__,mu\n0,1\n0,2\n");
    check_refused([&] { summary_of({file}); }, {"fit.csv", method});
  }
  CHECK(summary_of({write("fit.csv", "# method = sample (Default)\nlp__,mu\n0,1\n0,2\n")}).draws == 2);
}

}  // namespace
}  // namespace jrjc::test

#include <atomic>

#include "jrjc/error.h"
#include "runtime/chains/checkpoint.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

namespace fs = std::filesystem;

struct Runs : Folder {
  SampleOptions fresh(const std::string& output, std::int64_t samples) const {
    return {.warmup = 60,
            .samples = samples,
            .thin = 2,
            .sampler = sampler,
            .output = path / output,
            .format = DrawFormat::Tidy,
            .checkpoint = path / "state",
            .force = force};
  }

  SampleOptions resumed(const std::string& output, std::optional<std::int64_t> samples = {}) const {
    SampleOptions options = fresh(output, 1);
    options.warmup.reset();
    options.samples = samples;
    options.resume = path / "state";
    return options;
  }

  std::string sampler = "auto";
  /// For the tests that keep several runs under one prefix in turn.
  bool force = false;
};

TEST_CASE_FIXTURE(Runs, "draws do not depend on the number of threads") {
  for (const int threads : {1, 3}) {
    SampleOptions options = fresh(std::to_string(threads), 300);
    options.threads = threads;
    run(small_space(), {}, options);
  }
  CHECK(content_of(path / "1") == content_of(path / "3"));
}

TEST_CASE_FIXTURE(Runs, "a split run equals an unbroken one, with every kernel") {
  force = true;
  const Target single = Target().add_model("m", normals({{"x", 0, 1}, {"y", 3, 2}}));
  for (const std::string kernel : {"auto", "rw", "window", "gibbs"}) {
    for (const Target& target : {single, small_space()}) {
      CAPTURE(kernel);
      sampler = kernel;
      const RunSummary unbroken = run(target, {}, fresh("whole", 50));
      run(target, {}, fresh("first", 20));
      run(target, {}, resumed("second", 30));
      CHECK(rows_of({path / "first", path / "second"}) == rows_of({path / "whole"}));
      CHECK(to_json(summary_of({path / "second", path / "first"})) == to_json(unbroken));
    }
  }
  CHECK(names().size() == 7);
}

TEST_CASE_FIXTURE(Runs, "generated quantities have their own stream, which resumes too") {
  force = true;
  const std::string model =
      "transformed data { real m = normal_rng(0, 1); } parameters { real x; } model { x ~ normal(m, 1); }";
  const auto target = [](const std::string& source) {
    return Target().add_model("m", Program::from_source(source));
  };
  const Target generating = target(model + " generated quantities { real y = normal_rng(x, 1); }");
  const RunSummary plain = run(target(model), {}, fresh("plain", 50));
  CHECK(run(generating, {}, fresh("whole", 50)).quantities.at(0).mean == plain.quantities.at(0).mean);
  SampleOptions options = fresh("whole", 50);
  options.seed = 7;
  run(generating, {}, options);
  options.output = path / "first";
  options.samples = 20;
  run(generating, {}, options);
  run(generating, {}, resumed("second", 30));
  CHECK(rows_of({path / "first", path / "second"}) == rows_of({path / "whole"}));
}

TEST_CASE_FIXTURE(Runs, "a run that is cancelled again and again, in warm-up too, loses nothing") {
  std::atomic<bool> cancel = false;
  std::atomic<int> evaluations = 0;
  int patience = 0;
  bool abandons_evaluations = false;
  HostModel impatient = normals({{"z", 0, 1}, {"x", 1, 2}});
  impatient.log_joint_gradient = [&, inner = impatient.log_joint_gradient](auto point, auto gradient) {
    if (++evaluations == patience) cancel = true;
    if (cancel && abandons_evaluations) throw Interrupted();
    return inner(point, gradient);
  };
  const Target target = Target().add_model("a", impatient).add_model("b", normals({{"x", 0, 1}}));
  run(target, {}, fresh("whole", 150));

  std::vector<fs::path> parts;
  int segments = 0;
  for (bool interrupted = true; interrupted; ++segments) {
    REQUIRE(segments < 500);
    const std::string name = "part" + std::to_string(segments);
    SampleOptions options = segments == 0 ? fresh(name, 150) : resumed(name);
    options.threads = 1;
    cancel = false;
    evaluations = 0;
    patience = 500 + 7 * segments;
    abandons_evaluations = segments % 3 == 2;
    const SampleResult result = sample(target, {}, options, {.cancel = &cancel});
    interrupted = result.interrupted;
    parts.insert(parts.end(), result.draw_files.begin(), result.draw_files.end());
  }
  CHECK(parts.size() > 3);
  CHECK(segments > static_cast<int>(parts.size()) + 3);
  CHECK(rows_of(parts) == rows_of({path / "whole"}));
  CHECK(to_json(summary_of(parts)) == to_json(summary_of({path / "whole"})));
  CHECK_FALSE(sample(target, {}, resumed("nothing")).summary);
}

TEST_CASE_FIXTURE(Runs, "checkpoints that were not asked for last until the run is complete") {
  const auto unasked = [&](SampleOptions options) {
    options.checkpoint.clear();
    options.chains = 1;
    return options;
  };
  CHECK(sample(small_space(), {}, unasked(fresh("whole", 20000))).checkpoint.empty());
  CHECK(names() == std::vector<std::string>{"whole"});

  std::atomic<bool> cancel = false;
  const Callbacks stop{.on_draw = [&](const Draw&) { cancel = true; }, .cancel = &cancel};
  CHECK(sample(small_space(), {}, unasked(fresh("first", 20000)), stop).checkpoint == path / "first");

  SampleOptions rest = unasked(resumed("second"));
  rest.resume = path / "first";
  const Callbacks crash{.on_draw = [](const Draw&) { throw std::range_error("host"); }};
  CHECK_THROWS_AS(sample(small_space(), {}, rest, crash), std::range_error);
  rest.resume = path / "second";
  run(small_space(), {}, rest);
  CHECK((rows_of({path / "first", path / "second"}) == rows_of({path / "whole"})));
  CHECK(names() == std::vector<std::string>{"first", "first.chain-1.rjckpt", "second", "whole"});
}

TEST_CASE_FIXTURE(Runs, "what has changed is named, and refused") {
  run(small_space(), {}, fresh("first", 10));
  const auto refuses = [&](auto change, std::initializer_list<std::string> words,
                           const Target& target = small_space()) {
    SampleOptions options = resumed("second", 10);
    change(options);
    check_refused([&] { sample(target, {}, options); }, words);
  };
  const auto nothing = [](SampleOptions&) {};
  refuses([](auto& options) { options.thin = 3; }, {"thinning", "was: --thin 2"});
  refuses([](auto& options) { options.target_accept = 0.9; }, {"kernel setting", "0.9"});
  refuses([](auto& options) { options.adapt_move_weights = false; }, {"adaptation of moves"});
  refuses([](auto& options) { options.seed = 1; }, {"--seed"});
  refuses([](auto& options) { options.warmup = 9; }, {"--warmup"});
  refuses([](auto& options) { options.chains = 2; }, {"--chains 4"});
  refuses([](auto& options) { options.chains = 5; }, {"state.chain-5.rjckpt"});
  refuses([&](auto& options) { options.output = path / "first"; }, {"earlier draws"});
  refuses([&](auto& options) { options.output = path / "state.chain-2.rjckpt"; }, {"also an input"});
  refuses(nothing, {"program of model 'a'"}, Target().add_model("a", normals({{"other", 0, 1}})));

  const fs::path second = path / "state.chain-2.rjckpt";
  const std::string sound = content_of(second);
  write("state.chain-2.rjckpt", content_of(path / "state.chain-3.rjckpt"));
  refuses(nothing, {"state.chain-2.rjckpt", "swapped"});
  for (const std::size_t place : {std::size_t{3}, std::size_t{20}, sound.size() / 2, sound.size() - 1}) {
    write("state.chain-2.rjckpt", sound.substr(0, place));
    refuses(nothing, {"state.chain-2.rjckpt", "damaged"});
    std::string altered = sound;
    altered[place] ^= 1;
    write("state.chain-2.rjckpt", altered);
    refuses(nothing, {"state.chain-2.rjckpt", "checkpoint"});
  }
  write("state.chain-2.rjckpt", sound);
  run(small_space(), {}, resumed("second", 10));
  write("state.chain-2.rjckpt", sound);
  refuses(nothing, {"out of step"});
}

TEST_CASE_FIXTURE(Runs, "changed data is refused") {
  const Target target = Target().add_model(
      "m", Program::from_source("data { real y; } parameters { real x; } model { y ~ normal(x, 1); }"));
  run(target, Data().add_scalar("y", 1), fresh("first", 10));
  check_refused([&] { sample(target, Data().add_scalar("y", 2), resumed("second", 10)); },
                {"data of model 'm'"});
}

TEST_CASE_FIXTURE(Runs, "a commit that died between its renames is finished") {
  run(small_space(), {}, fresh("whole", 30));
  run(small_space(), {}, fresh("first", 10));
  const std::string old = content_of(path / "state.chain-3.rjckpt");
  run(small_space(), {}, resumed("second", 10));
  const std::string tag = decode_checkpoint(content_of(path / "state.chain-1.rjckpt"), "").segment.tag;
  fs::rename(path / "state.chain-3.rjckpt", path / "state.chain-3.rjckpt.new");
  write("state.chain-3.rjckpt", old);
  fs::rename(path / "second", staged_draws_path(path / "second", tag));
  run(small_space(), {}, resumed("third", 10));
  CHECK(rows_of({path / "first", path / "second", path / "third"}) == rows_of({path / "whole"}));
  check_refused([&] { summary_of({path / "first", path / "third"}); }, {"segment is missing"});
}

TEST_CASE_FIXTURE(Runs, "a checkpoint from another platform resumes, with a note") {
  SampleOptions options = fresh("first", 10);
  options.chains = 1;
  run(small_space(), {}, options);
  std::string notes;
  const Callbacks callbacks{.on_note = [&](std::string_view note) { notes += note; }};
  sample(small_space(), {}, resumed("second", 10), callbacks);
  CHECK(notes.empty());
  Checkpoint checkpoint = decode_checkpoint(content_of(path / "state.chain-1.rjckpt"), "");
  checkpoint.segment.platform = "elsewhere";
  write("state.chain-1.rjckpt", encode_checkpoint(checkpoint));
  CHECK(sample(small_space(), {}, resumed("third", 10), callbacks).summary->draws == 10);
  CHECK(notes.find("not bit for bit") != std::string::npos);
}

TEST_CASE_FIXTURE(Runs, "outputs are checked before sampling, and a failure leaves earlier files alone") {
  Data data;
  data.add_json_file(write("data.json", "{}"));
  bool drew = false;
  const Callbacks watch{.on_draw = [&](const Draw&) { drew = true; }};
  fs::create_symlink(path / "data.json", path / "link");
  check_refused([&] { sample(small_space(), data, fresh("link", 10), watch); },
                {"data.json", "also an input"});
  check_refused([&] { sample(small_space(), data, fresh("data.json/draws.csv", 10), watch); },
                {"cannot write"});
  check_refused([&] { sample(small_space(), data, fresh(".", 10), watch); }, {"cannot write"});
  CHECK_FALSE(drew);

  run(small_space(), {}, fresh("earlier", 5));
  const std::string kept = content_of(path / "earlier");
  CHECK_THROWS_AS(sample(small_space(), {}, fresh("earlier", 10),
                         {.on_draw = [](const Draw&) { throw std::range_error("host"); }}),
                  std::range_error);
  CHECK(content_of(path / "earlier") == kept);
}

}  // namespace
}  // namespace jrjc::test

// A checkpoint whose sampler is of another revision: its draws stay, and the chain warms up again.

#include "runtime/chains/checkpoint.h"
#include "tests/family/support.h"

namespace jrjc::test {
namespace {

constexpr std::int64_t draws = 500;

struct Revised : Folder {
  /// Returns the summary of a run's draws together with those of its continuation.
  RunSummary continued(const Target& target) const {
    run(target, {},
        {.chains = 2,
         .warmup = 300,
         .samples = draws,
         .output = path / "first",
         .format = DrawFormat::Tidy,
         .checkpoint = path / "state"});
    const std::string first = content_of(path / "first");
    for (const std::string name : {"state.chain-1.rjckpt", "state.chain-2.rjckpt"}) {
      Checkpoint checkpoint = decode_checkpoint(content_of(path / name), name);
      checkpoint.segment.revision = sampler_revision - 1;
      checkpoint.chain.sampler = "what no present sampler could load";
      write(name, encode_checkpoint(checkpoint));
    }
    std::string notes;
    const auto resume = [&](const std::string& output) {
      notes.clear();
      sample(target, {},
             {.samples = draws,
              .output = path / output,
              .format = DrawFormat::Tidy,
              .checkpoint = path / "state",
              .resume = path / "state"},
             {.on_note = [&](std::string_view note) { notes += note; }});
    };
    resume("second");
    CHECK(notes.find("warm up again") != std::string::npos);
    resume("third");
    CHECK(notes.empty());
    CHECK(content_of(path / "first") == first);
    const RunSummary summary = summary_of({path / "third", path / "first", path / "second"});
    CHECK(summary.draws == 6 * draws);
    CHECK(summary.reliable());
    return summary;
  }
};

Target two_models() {
  const auto program = [](const std::string& parts) {
    return Program::from_source("parameters { real x; " + parts + " }");
  };
  return Target()
      .add_model("a", program("} model { x ~ normal(1, 2);"), 0.3)
      .add_model("b", program("real y; } model { x ~ normal(1, 2); y ~ normal(3, 1);"), 0.7);
}

TEST_CASE_FIXTURE(Revised, "one model is tuned again") {
  check_mean(continued(Target().add_model("m", normals({{"x", 40, 0.01}}))), "x", 40);
}

TEST_CASE_FIXTURE(Revised, "listed models are fitted again") {
  Target target = two_models();
  SUBCASE("for automatic jumps") {}
  SUBCASE("for a declared move") { target.add_transition(R"({"type": "add_drop", "from": "a", "to": "b"})"); }
  SUBCASE("for a map") {
    target.add_transition(R"json({"type": "map", "from": "a", "to": "b",
        "forward": {"draw": ["real u ~ normal(1, 0.5)"], "map": {"y": "3 * u"}}, "reverse": {"map": {"u": "y / 3"}}})json");
  }
  const RunSummary summary = continued(target);
  check_probability(summary, "a", 0.3);
  check_evidence(summary, "b", 0);
}

TEST_CASE_FIXTURE(Revised, "a count family is learned again") {
  const RunSummary summary =
      continued(family_of("data { int K; } parameters { vector[K] x; } model { x ~ normal(1, 2); }",
                          R"("type": "count", "size": "K", "min": 0, "max": 2,
                   "prior": {"type": "table", "probabilities": [0.2, 0.5, 0.3]})"));
  check_probability(summary, "K=2", 0.3);
  check_evidence(summary, "K=1", 0);
}

TEST_CASE_FIXTURE(Revised, "a subset family is learned again") {
  const RunSummary summary = continued(family_of(
      "data { int K; array[K] int active; } parameters { vector[K] x; } model { x ~ normal(1, 2); }",
      R"("type": "subset", "candidates": ["p", "q"], "size": "K", "indices": "active", "per_candidate": ["x"],
         "prior": {"type": "bernoulli", "probability": 0.3})"));
  check_probability(summary, "q", 0.21);
}

}  // namespace
}  // namespace jrjc::test

// Whole runs over models of the host, whose evidences are known by construction.

#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

const SampleOptions long_run{.warmup = 600, .samples = 2500};

HostModel without_gradient(std::vector<std::string> names,
                           std::function<double(std::span<const double>)> log_joint) {
  return {std::move(names), std::move(log_joint)};
}

TEST_CASE("declared moves recover the prior where models have unequal numbers of neighbours") {
  Target target;
  target.add_model("base", normals({{"m", 1, 2}}), 0.1);
  target.add_model("a", normals({{"m", 1, 2}, {"a", 0, 1}}), 0.3);
  target.add_model("b", normals({{"b", 3, 0.5}, {"m", 1, 2}}), 0.2);
  target.add_model("ac", normals({{"level", 1, 2}, {"a", 0, 1}, {"c", -20, 0.01}}), 0.4);
  target.add_transition(R"({"type": "add_drop", "from": "base", "to": "a", "copy": {"m": "m"},
                            "add": {"a": {"proposal": "normal", "mean": 0.5, "sd": 2}}})");
  target.add_transition(R"({"type": "add_drop", "from": "base", "to": "b",
                            "add": {"b": {"proposal": "normal", "mean": 0, "sd": 4}}})");
  target.add_transition(R"({"type": "add_drop", "from": "a", "to": "ac", "copy": {"m": "level", "a": "a"},
                            "add": {"c": {"proposal": "auto"}}})");
  // The wide proposal of `b` is seldom accepted.
  SampleOptions options = long_run;
  options.samples = 10'000;
  SUBCASE("with adapted weights") {}
  SUBCASE("with equal weights and a random walk") {
    options.adapt_move_weights = false;
    options.within_scale = 0.2;
  }
  const RunSummary summary = run(target, {}, options);
  for (const ModelSummary& model : summary.models) {
    check_probability(summary, model.name, model.prior);
    check_evidence(summary, model.name, 0);
  }
  check_mean(summary, "b", 3);
  check_mean(summary, "c", -20);
  CHECK(named(summary.moves, "a->ac/add").accepts > 1000);
  CHECK(named(summary.moves, "base->b/drop").attempts > 0);
  CHECK(summary.reliable());
}

TEST_CASE("a swap has the densities of both what it drops and what it adds") {
  Target target;
  target.add_model("left", normals({{"m", 0, 1}, {"p", 2, 0.3}}, std::log(3)));
  target.add_model("right", normals({{"m", 0.5, 1}, {"q", -1, 2}, {"r", 4, 1}}));
  SUBCASE("declared") {
    target.add_transition(R"({"type": "swap", "from": "left", "to": "right", "copy": {"m": "m"},
        "drop": {"p": {"proposal": "normal", "mean": 1.8, "sd": 0.6}},
        "add": {"q": {"proposal": "normal", "mean": 0, "sd": 3}, "r": {"proposal": "auto"}}})");
  }
  SUBCASE("learned") { target.add_transition(R"({"type": "swap", "from": "left", "to": "right"})"); }
  const RunSummary summary = run(target, {}, long_run);
  check_probability(summary, "left", 0.75);
  check_mean(summary, "m", 0.125);
  CHECK(named(summary.moves, "right->left/swap").accepts > 1000);
}

TEST_CASE("a host's move brings its Jacobian") {
  Target target;
  target.add_model("one", normals({{"x", 0, 1}}, std::log(2)));
  target.add_model("two", normals({{"x1", 0, 2}, {"x2", 0, 2}}));
  target.add_move({"split", "one", "two",
                   [](auto point, RandomStream& random, auto proposed) {
                     const double u = random.normal();
                     proposed[0] = point[0] + 2 * u;
                     proposed[1] = point[0] - 2 * u;
                     return ProposalTerms{.log_forward = log_normal(u, 0, 1), .log_jacobian = std::log(4)};
                   },
                   [](auto point, RandomStream&, auto proposed) {
                     proposed[0] = (point[0] + point[1]) / 2;
                     return ProposalTerms{.log_reverse = log_normal((point[0] - point[1]) / 4, 0, 1),
                                          .log_jacobian = -std::log(4)};
                   }});
  check_probability(run(target, {}, long_run), "one", 2.0 / 3);
}

TEST_CASE("automatic jumps join badly scaled, skewed, two-moded and empty models") {
  Target target;
  target.add_model("scales", normals({{"tiny", 3e-15, 1e-15}, {"huge", -2e6, 1e6}}, std::log(0.3)));
  target.add_model("skewed", without_gradient({"s", "t"}, [](auto x) {
                     return std::log(0.2) + x[0] - std::exp(x[0]) + log_normal(x[1], 0, std::exp(x[0] / 2));
                   }));
  target.add_model(
      "modes", without_gradient({"z"}, [](auto x) {
        return std::log(0.1 * std::exp(log_normal(x[0], -4, 0.2)) + 0.3 * std::exp(log_normal(x[0], 4, 0.3)));
      }));
  target.add_model("empty", normals({}, std::log(0.1)));
  const RunSummary summary = run(target, {}, long_run);
  for (const auto& [name, mass] :
       {std::pair("scales", 0.3), {"skewed", 0.2}, {"modes", 0.4}, {"empty", 0.1}}) {
    check_probability(summary, name, mass, 0.008);
    check_evidence(summary, name, std::log(mass));
  }
  check_mean(summary, "z", 2);
  CHECK(named(summary.quantities, "tiny").sd * 1e15 == doctest::Approx(1).epsilon(0.1));
  CHECK(summary.reliable());
}

TEST_CASE("restarts in many dimensions find a second mode, and invent none") {
  const auto program = [](const std::string& rest) {
    return Program::from_source("parameters { real s; vector[60] a; } model { " + rest + " }");
  };
  Target target;
  target.add_model("tails", program("s ~ std_normal(); a ~ student_t(5, 0.9 * append_row(s, a[:59]), 1);"));
  target.add_model("modes",
                   program("target += log_mix(0.3, normal_lpdf(s | -2, 0.3), normal_lpdf(s | 2, 0.3));"
                           "a ~ student_t(12, s, 1);"));
  const RunSummary summary = run(target);
  check_probability(summary, "tails", 0.5, 0.03);
  check_evidence(summary, "tails", 0, 0.06);
  check_evidence(summary, "modes", 0, 0.06);
}

TEST_CASE("jumps that are always accepted do not lock onto one model") {
  Target target;
  target.add_model("a", normals({})).add_model("b", normals({}));
  target.add_transition(R"({"type": "swap", "from": "a", "to": "b"})");
  const RunSummary summary = run(target);
  check_probability(summary, "a", 0.5);
  CHECK(named(summary.models, "a").posterior.rhat < 1.01);
}

TEST_CASE("a model too improbable to be visited still has its evidence") {
  Target target;
  for (int i = 0; i < 12; ++i)
    target.add_model("m" + std::to_string(i), normals({{"x", 1.0 * i, 1}}, i == 1 ? 0 : -30.0 * i));
  const RunSummary summary = run(target, {}, {.warmup = 400});
  check_probability(summary, "m1", 0.5);
  check_evidence(summary, "m11", -330);
  const ModelSummary unvisited = named(summary.models, "m11");
  CHECK(unvisited.posterior.visits == 0);
  CHECK(std::isnan(unvisited.posterior.ess));
  check_estimate("its Bayes factor", unvisited.log_bayes_factor.value, unvisited.log_bayes_factor.mcse, -330,
                 0.05);
  CHECK(warns(summary, "m11 was never visited"));
  CHECK(summary.reliable());
}

TEST_CASE("the evidences expose jumps that are stuck, and a wrong move") {
  Target target;
  target.add_model("a", normals({{"x", 0, 1}})).add_model("b", normals({{"x", 0, 1}, {"y", 50, 1}}, 1));
  SUBCASE("stuck") {
    target.add_transition(R"({"type": "add_drop", "from": "a", "to": "b",
                              "add": {"y": {"proposal": "normal", "mean": 0, "sd": 1}}})");
    const RunSummary summary = run(target, {}, {.warmup = 200});
    CHECK(warns(summary, "a->b/add was accepted under 1%"));
    CHECK(warns(summary, "no round trip"));
    CHECK(warns(summary, "seen by only 2 of the 4 chains"));
    CHECK_FALSE(summary.reliable());
  }
  SUBCASE("wrong") {
    const auto forgetful = [](auto point, RandomStream& random, auto proposed) {
      proposed[0] = point[0];
      if (proposed.size() > 1) proposed[1] = 50 + random.normal();
      return ProposalTerms();
    };
    const RunSummary summary = run(Target(target).add_move({"birth", "a", "b", forgetful, forgetful}));
    CHECK(warns(summary, "disagree"));
    CHECK_FALSE(summary.reliable());
  }
}

TEST_CASE("summaries are given presence and averaged over models") {
  const RunSummary summary = run(small_space(), {}, long_run);
  const QuantitySummary y = named(summary.quantities, "y");
  check_mean(summary, "y", -3);
  check_estimate("the averaged mean", y.averaged_mean.value, y.averaged_mean.mcse, -1.5, 0.03);
  CHECK(y.averaged_sd == doctest::Approx(std::sqrt(0.5 * 9.25 - 2.25)).epsilon(0.02));
  REQUIRE(summary.inclusion.size() == 2);
  CHECK(summary.inclusion[0].candidate == "x");
  check_estimate("inclusion", summary.inclusion[0].inclusion.probability, summary.inclusion[0].inclusion.mcse,
                 0.7, 0.01);

  std::int64_t pairs = 0, changes = 0;
  for (const TransitionCount& transition : summary.transitions) {
    pairs += transition.count;
    changes += transition.from != transition.to ? transition.count : 0;
  }
  CHECK(pairs == summary.draws - 4);
  CHECK(changes == summary.model_changes);
}

TEST_CASE("one chain has no R-hat, and says so") {
  const RunSummary summary = run(small_space(), {}, {.chains = 1, .warmup = 100});
  CHECK(std::isnan(summary.models[0].posterior.rhat));
  CHECK(warns(summary, "one chain"));
}

TEST_CASE("a model that always rejects is an error") {
  const Target target =
      Target().add_model("fine", normals({})).add_model("never", without_gradient({"x"}, [](auto) {
                                                          return NAN;
                                                        }));
  check_refused([&] { validate(target, {}); }, {"never"});
}

TEST_CASE("starting values are taken by name") {
  std::vector<double> first;
  const Target target = Target().add_model("m", normals({{"x", 0, 1}, {"y", 0, 1}}));
  SampleOptions options{.chains = 1, .warmup = 0, .samples = 1, .within_scale = 1e-9};
  options.init.add_scalar("y", 7);
  sample(target, {}, options,
         {.on_draw = [&](const Draw& draw) { first.assign(draw.values.begin(), draw.values.end()); }});
  CHECK(first.at(1) == doctest::Approx(7));
  options.init.add_scalar("z", 1);
  check_refused([&] { validate(target, {}, options); }, {"'z' is not a parameter"});
}

}  // namespace
}  // namespace jrjc::test

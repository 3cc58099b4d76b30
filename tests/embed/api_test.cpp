// The C++ API, through the shared library.

#include <atomic>
#include <stdexcept>
#include <utility>

#include "tests/embed/support.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

const SampleOptions uncached{.cache = false};

TEST_CASE("a compiled model gives densities, draws and their inverses") {
  const Program program = Program::from_source(R"(
    data { matrix[2, 3] M; array[2] int counts; }
    parameters { real<lower=0> sigma; matrix[2, 3] A; simplex[3] p; tuple(real<upper=1>, vector[2]) pair; }
    transformed parameters { real twice = 2 * sigma; }
    model { target += -sigma + M[1, 3] * A[2, 1] + counts[2]; }
    generated quantities { real noise = normal_rng(0, 1); })");
  Data data;
  data.add_array("M", std::array<std::int64_t, 2>{2, 3}, Numbers{1, 2, 3, 4, 5, 6})
      .add_vector("counts", Numbers{10, 20});
  const CompiledModel model(program, data, {.cache = false});
  REQUIRE(model.dimension() == 12);
  REQUIRE(model.columns().size() == 15);
  CHECK(model.columns()[2] == Column{"A[2,1]", ValueKind::Parameter});
  CHECK(model.variables()[2].type == "simplex");

  Workspace workspace = model.make_workspace();
  const Numbers origin(12);
  const Numbers at_origin = evaluated(workspace, origin);
  CHECK(at_origin[0] == doctest::Approx(19 - 2.5 * std::log(3)));
  CHECK(at_origin[3] == 3);
  CHECK(workspace.log_density(origin) == doctest::Approx(at_origin[0]));

  const Numbers point = {0.5, 1, 2, 3, 4, 5, 6, -0.3, 0.8, 0.1, -1, -2};
  Numbers values(15), again(15), back(12);
  workspace.constrain(point, values);
  check_close({values[0], values[2], values[13]}, {std::exp(0.5), 2, 2 * std::exp(0.5)});
  CHECK(std::isnan(values[14]));
  workspace.unconstrain(values, back);
  check_close(back, point);
  back.assign(12, 0);
  workspace.unconstrain(std::span(values).first(13), back);
  check_close(back, point);
  workspace.unconstrain(Data().add_scalar("sigma", 1), back);
  check_close({back[0], back[1]}, {0, 1});

  workspace.generate(point, 7, 1, values);
  workspace.generate(point, 7, 1, again);
  CHECK(values == again);
  workspace.generate(point, 7, 2, again);
  CHECK(values[14] != again[14]);

  check_refused([&] { workspace.log_density(Numbers(3)); }, "3 values, but the model needs 12");
  check_refused([&] { workspace.constrain(point, back); }, "needs 15");
  check_refused([&] { workspace.unconstrain(back, back); }, "needs 13");
  check_refused([&] { workspace.unconstrain(Data().add_scalar("sigma", -1), back); }, "sigma");
  check_refused([&] { CompiledModel(program, Data(), {.cache = false}); }, "M");
  check_refused([&] { data.add_array("x", std::array<std::int64_t, 1>{3}, Numbers{1}); }, "x");
}

TEST_CASE("cancelling stops an evaluation that would never end, and the workspace is usable afterwards") {
  std::atomic<bool> cancel = false;
  Workspace workspace = workspace_of(
      "parameters { real x; } model { if (x > 0) print(\"entering\"); while (x > 0) target += x; target += "
      "x; }",
      {}, {}, {.cache = false, .on_print = [&](std::string_view) { cancel = true; }, .cancel = &cancel});
  CHECK_THROWS_AS(workspace.log_density(Numbers{1}), Interrupted);
  cancel = false;
  CHECK(workspace.log_density(Numbers{-2}) == -2);
}

TEST_CASE("a space built in code has its priors, own data and transitions") {
  const Program none = Program::from_source("data { real y; } model { y ~ normal(0, 1); }");
  const Program effect = Program::from_source(R"(
    data { real y; real scale; } parameters { real mu; }
    model { mu ~ normal(0, scale); y ~ normal(mu, 1); })");
  Target target;
  target.add_model("none", none, 0.25).add_model("effect", effect, 0.75, Data().add_scalar("scale", 3));
  const Target automatic = target;
  target.add_transition(
      R"({"type": "add_drop", "from": "none", "to": "effect", "space": "unconstrained", "copy": {},
                            "add": {"mu": {"proposal": "auto"}}})");
  const Data data = Data().add_scalar("y", 1.5);
  CHECK(validate(automatic, data, uncached).headline.ends_with("(automatic)"));
  const RunSummary summary = run(target, data, uncached);
  CHECK(named(summary.moves, "none->effect/add").accepts > 0);
  check_probability(summary, "none",
                    1 / (1 + 3 * std::exp(log_normal(1.5, 0, std::sqrt(10)) - log_normal(1.5, 0, 1))));
}

/// A model with a gradient and one without, joined by a move whose true log Jacobian is log(3).
Target stretched_space(double log_jacobian) {
  HostModel wide = normals({{"x", 0, 1}, {"y", 1, 2}}, std::log(3));
  wide.log_joint = [both = std::exchange(wide.log_joint_gradient, nullptr)](std::span<const double> point) {
    std::array<double, 2> unused{};
    return both(point, unused);
  };
  Target target;
  target.add_model("narrow", normals({{"x", 0, 1}})).add_model("wide", wide);
  const HostMove::Function grow = [=](auto point, RandomStream& random, auto proposed) {
    const double drawn = random.normal();
    proposed[0] = point[0];
    proposed[1] = 3 * drawn;
    return ProposalTerms{.log_forward = log_normal(drawn, 0, 1), .log_jacobian = log_jacobian};
  };
  const HostMove::Function shrink = [=](auto point, RandomStream&, auto proposed) {
    proposed[0] = point[0];
    return ProposalTerms{.log_reverse = log_normal(point[1] / 3, 0, 1), .log_jacobian = -log_jacobian};
  };
  target.add_move({"stretch", "narrow", "wide", grow, shrink});
  return target;
}

TEST_CASE("a host's move that forgets its Jacobian makes the summary unreliable") {
  const RunSummary summary = run(stretched_space(0));
  CHECK_FALSE(summary.reliable());
  CHECK(warns(summary, "evidence"));
}

TEST_CASE("a host's move joins its models, with or without gradients") {
  const Target target = stretched_space(std::log(3));
  const RunSummary summary = run(target);
  check_probability(summary, "wide", 0.75);
  check_mean(summary, "y", 1);
  check_refused([&] { run(target, {}, {.sampler = "nuts"}); }, "needs a gradient");
}

TEST_CASE("callbacks get draws, progress, printing and notes") {
  Target target;
  target.add_model("m", Program::from_source(R"(
    transformed data { print("hello ", 1 + 1); } parameters { real x; } model { x ~ normal(0, 1); })"));
  std::map<int, std::int64_t> last;
  double sum = 0;
  std::int64_t reported = 0;
  std::string printed, notes;
  const Callbacks callbacks{.on_draw =
                                [&](const Draw& draw) {
                                  CHECK(draw.number == ++last[draw.chain]);
                                  sum += draw.values[0];
                                },
                            .on_progress = [&](auto chains) { reported = chains.back().draws; },
                            .on_print = [&](std::string_view line) { printed += line; },
                            .on_note = [&](std::string_view note) { notes += note; }};
  const SampleResult result =
      sample(target, Data().add_scalar("spare", 1), {.chains = 2, .samples = 50, .cache = false}, callbacks);
  CHECK(last == std::map<int, std::int64_t>{{1, 50}, {2, 50}});
  CHECK(sum / 100 == doctest::Approx(named(result.summary->quantities, "x").mean));
  CHECK(reported == 50);
  CHECK(printed == "hello 2");
  CHECK(notes.find("spare") != std::string::npos);

  const auto fail = [](const Draw&) { throw std::length_error("full"); };
  check_refused<std::length_error>([&] { sample(small_space(), {}, {}, {.on_draw = fail}); }, "full");
}

TEST_CASE("a run that is cancelled and resumed passes on the draws of one that is not") {
  using Rows = std::map<int, Numbers>;
  std::atomic<bool> cancel = false;
  const auto into = [&](Rows& rows, std::int64_t stop_at) {
    return Callbacks{.on_draw =
                         [&rows, &cancel, stop_at](const Draw& draw) {
                           rows[draw.chain].push_back(draw.log_joint);
                           if (draw.number == stop_at) cancel = true;
                         },
                     .cancel = &cancel};
  };
  const Folder folder;
  Rows whole, parts;
  sample(small_space(), {}, {.chains = 2, .samples = 300}, into(whole, 0));
  CHECK(
      sample(small_space(), {}, {.chains = 2, .samples = 300, .checkpoint = folder / "run"}, into(parts, 100))
          .interrupted);
  CHECK(parts != whole);
  cancel = false;
  CHECK_FALSE(sample(small_space(), {}, {.resume = folder / "run"}, into(parts, 0)).interrupted);
  CHECK(parts == whole);
}

}  // namespace
}  // namespace jrjc::test

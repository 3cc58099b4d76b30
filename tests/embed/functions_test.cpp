// Functions that a program declares and the host defines.

#include <stdexcept>

#include "tests/embed/support.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

using Arguments = HostFunction::Arguments;
using Out = std::span<double>;
using In = std::span<const double>;

void add_if_wanted(const HostArgument& argument, std::size_t position, double amount) {
  if (!argument.adjoints.empty()) argument.adjoints[position] += amount;
}

/// `real bend(real x, real y)` is x * x * y, and rejects a negative y.
HostFunction bend() {
  return {.name = "bend",
          .value =
              [](Arguments a, Out result) {
                if (a[1].values[0] < 0) throw std::domain_error("y is negative");
                result[0] = a[0].values[0] * a[0].values[0] * a[1].values[0];
              },
          .pullback =
              [](Arguments a, In /*result*/, In weights) {
                add_if_wanted(a[0], 0, weights[0] * 2 * a[0].values[0] * a[1].values[0]);
                add_if_wanted(a[1], 0, weights[0] * a[0].values[0] * a[0].values[0]);
              }};
}

/// `vector apply(matrix A, vector x)` is A * x.
HostFunction apply() {
  return {.name = "apply",
          .value =
              [](Arguments a, Out result) {
                std::ranges::fill(result, 0);
                for (std::size_t i = 0; i < a[0].values.size(); ++i)
                  result[i % result.size()] += a[0].values[i] * a[1].values[i / result.size()];
              },
          .pullback =
              [](Arguments a, In /*result*/, In weights) {
                for (std::size_t i = 0; i < a[0].values.size(); ++i) {
                  const std::size_t column = i / weights.size();
                  add_if_wanted(a[0], i, weights[i % weights.size()] * a[1].values[column]);
                  add_if_wanted(a[1], column, weights[i % weights.size()] * a[0].values[i]);
                }
              },
          .shape = [](Arguments a, std::span<std::int64_t> shape) { shape[0] = a[0].shape[0]; }};
}

HostFunction returning(const std::string& name, double value) {
  return {.name = name, .value = [=](Arguments, Out result) { std::ranges::fill(result, value); }};
}

const std::string bend_model = R"(functions { real bend(real x, real y); }
parameters { real x; real y; }
model { target += bend(x, y); })";

TEST_CASE("host functions give the values and gradients of the same functions written in Stan") {
  const std::string rest = R"(
      real nested(real x, int depth) { return depth == 0 ? x : bend(nested(x, depth - 1), 0.5); }
      vector decay(real t, vector y, real rate) { return [-bend(rate, 1) * y[1]]'; }
    }
    transformed data { matrix[2, 3] D = [[1, 2, 3], [-1, 0.5, 4]]; real fixed = bend(3, 2); }
    parameters { real x; real<lower=0> y; matrix[3, 3] A; vector[3] v; }
    model {
      vector[3] state = v;
      for (step in 1:3) state = apply(A, state) / 2;
      target += fixed + bend(x, y) + bend(y, y) + bend(2, y) + nested(x, 2) + dot_self(state);
      apply(D, exp(v)) ~ normal(x, y);
      target += sum(apply(A[1:0, :], v)) + apply(A[2:3, 1:2], v[{3, 3}])[2];
      if (x > 0) target += bend(v[1], 3);
      target += ode_rk45(decay, [1]', 0, {1.0}, x)[1, 1];
    })";
  for (const bool optimize : {true, false}) {
    const CompileOptions options{.optimize = optimize, .cache = false};
    Workspace hosted =
        workspace_of("functions { real bend(real x, real y); vector apply(matrix A, vector x);" + rest,
                     {bend(), apply()}, {}, options);
    Workspace written = workspace_of(R"(functions {
      real bend(real x, real y) { return x * x * y; }
      vector apply(matrix A, vector x) { return A * x; })" +
                                         rest,
                                     {}, {}, options);
    for (const double phase : {1.0, 4.0}) {
      Numbers point(14);
      for (std::size_t i = 0; i < point.size(); ++i)
        point[i] = std::sin(phase + 1.7 * static_cast<double>(i));
      check_close(evaluated(hosted, point), evaluated(written, point));
      CHECK(hosted.log_density(point) == doctest::Approx(written.log_density(point)));
    }
  }
}

TEST_CASE("a host function sees shapes and layouts, and may return integers") {
  std::vector<std::int64_t> shape;
  const HostFunction flatten{.name = "flatten",
                             .value =
                                 [&](Arguments a, Out result) {
                                   shape.assign(a[0].shape.begin(), a[0].shape.end());
                                   std::ranges::copy(a[0].values, result.begin());
                                 },
                             .shape = [](Arguments a, auto sizes) { sizes[0] = std::ssize(a[0].values); }};
  Workspace workspace = workspace_of(R"(
    functions { array[] int flatten(array[] matrix x); int seven(); }
    generated quantities {
      array[12] int flat = flatten({[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]});
      int half = seven() %/% 2;
    })",
                                     {flatten, returning("seven", 7)});
  Numbers values(13);
  workspace.generate({}, 1, 1, values);
  CHECK(shape == std::vector<std::int64_t>{2, 2, 3});
  CHECK(values == Numbers{1, 4, 2, 5, 3, 6, 7, 10, 8, 11, 9, 12, 3});
}

TEST_CASE("cached code calls the functions of the program that loads it") {
  const std::string source = "functions { real level(); } model { target += level(); }";
  for (const double level : {1.0, 2.0})
    CHECK(workspace_of(source, {returning("level", level)}, {}, {.cache = true}).log_density({}) == level);
}

TEST_CASE("a host function rejects with domain_error, and anything else that it throws reaches the caller") {
  Workspace workspace = workspace_of(bend_model, {bend()});
  CHECK(evaluated(workspace, {1, -1})[0] == -INFINITY);
  const std::string reason = workspace.explain_rejection(Numbers{1, -1});
  CHECK_MESSAGE(reason.starts_with("m.stan:3:19: rejected: bend: y is negative"), reason);
  CHECK(evaluated(workspace, {3, 2}) == Numbers{18, 12, 9});

  HostFunction failing = bend();
  failing.pullback = [](Arguments, In, In) { throw std::logic_error("unfinished"); };
  workspace = workspace_of(bend_model, {failing});
  check_refused<std::logic_error>([&] { evaluated(workspace, {1, 1}); }, "unfinished");
  CHECK(workspace.log_density(Numbers{3, 2}) == 18);
}

TEST_CASE("a missing pullback is an error, never a gradient of zero") {
  HostFunction function = bend();
  function.pullback = nullptr;
  Workspace workspace = workspace_of(bend_model, {function});
  CHECK(workspace.log_density(Numbers{3, 2}) == 18);
  check_refused([&] { evaluated(workspace, {3, 2}); }, "m.stan:3:19: error: the gradient passes through");
}

TEST_CASE("what a host function cannot be is refused at its declaration or its call") {
  const auto declare = [](const std::string& declaration, const std::vector<HostFunction>& functions) {
    return [=] { Program::from_source("functions { " + declaration + "; }", "m.stan", {}, functions); };
  };
  check_refused(declare("real f(real x)", {bend()}), "'f' is declared but never defined");
  check_refused(declare("real f_rng()", {returning("f_rng", 1)}), "no other effect");
  check_refused(declare("void f()", {returning("f", 1)}), "must return a value");
  check_refused(declare("real f(tuple(real, int) x)", {returning("f", 1)}), "tuple");
  check_refused(declare("vector f()", {returning("f", 1)}), "'shape'");
  check_refused(declare("real f()", {returning("f", 1), returning("f", 2)}), "two functions");
  check_refused(declare("real f()", {{.name = "f"}}), "no 'value'");

  const auto call = [](const std::string& type, const HostFunction& function) {
    return [=] {
      workspace_of("functions { " + type + " f(); } model { target += f(); }", {function}).log_density({});
    };
  };
  check_refused(call("int", returning("f", 1.5)), "the host returned 1.5");
  HostFunction shapeless = returning("f", 1);
  shapeless.shape = [](Arguments, auto) {};
  check_refused(call("vector", shapeless), "no size may be negative");
}

TEST_CASE("a host's density works in a space of files, and its revision guards a checkpoint") {
  HostFunction unit{
      .name = "unit_lpdf",
      .value = [](Arguments a, Out result) { result[0] = log_normal(a[0].values[0], a[1].values[0], 1); },
      .pullback = [](Arguments a, In,
                     In weights) { add_if_wanted(a[1], 0, weights[0] * (a[0].values[0] - a[1].values[0])); },
      .revision = "1"};
  const Folder folder;
  const std::string start = "functions { real unit_lpdf(real y, real mu); } data { real y; }";
  const std::vector files = {
      folder.write("null.stan", start + "model { y ~ unit(0); }"),
      folder.write("free.stan",
                   start + "parameters { real mu; } model { mu ~ normal(0, 1); y ~ unit(mu); }")};
  const Data data = Data().add_scalar("y", 2);
  const RunSummary summary =
      run(Target::from_files(files, {}, {unit}), data, {.checkpoint = folder / "saved", .cache = false});
  check_probability(summary, "null",
                    1 / (1 + std::exp(log_normal(2, 0, std::numbers::sqrt2) - log_normal(2, 0, 1))));
  unit.revision = "2";
  check_refused(
      [&] {
        run(Target::from_files(files, {}, {unit}), data,
            {.samples = 10, .resume = folder / "saved", .cache = false});
      },
      "has changed");
}

TEST_CASE("a subset family needs no pullback from the samplers that need no gradient") {
  const HostFunction same{.name = "same",
                          .value = [](Arguments a, Out result) { result[0] = a[0].values[0]; }};
  const Program program = Program::from_source(R"(
    functions { real same(real x); }
    data { vector[3] y; int K; array[K] int active; }
    parameters { vector[K] beta; }
    model {
      vector[3] mean = zeros_vector(3);
      for (k in 1:K) mean[active[k]] = same(beta[k]);
      beta ~ normal(0, 1);
      y ~ normal(mean, 1);
    })",
                                               "m.stan", {}, {same});
  const Target target =
      Target::from_family(program, R"({"type": "subset", "candidates": ["a", "b", "c"], "size": "K",
    "indices": "active", "per_candidate": ["beta"], "prior": {"type": "bernoulli", "probability": 0.5}})");
  const Numbers y = {0, 1.5, 2.5};
  const Data data = Data().add_vector("y", y);
  for (const std::string sampler : {"rw", "window", "gibbs"}) {
    const RunSummary summary = run(target, data, {.sampler = sampler, .cache = false});
    for (std::size_t i = 0; i < y.size(); ++i) {
      const double odds = std::exp(log_normal(y[i], 0, std::numbers::sqrt2) - log_normal(y[i], 0, 1));
      const Frequency& found = summary.inclusion[i].inclusion;
      check_estimate(sampler + "'s inclusion", found.probability, found.mcse, odds / (1 + odds), 0.02);
    }
  }
  check_refused([&] { run(target, data, {.sampler = "nuts", .cache = false}); }, "no 'pullback'");
}

}  // namespace
}  // namespace jrjc::test

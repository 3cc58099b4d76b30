// `./dev test-threads` runs this under ThreadSanitizer. That cannot see into generated code, so results are
// also compared bit for bit.

#include <latch>
#include <map>
#include <thread>

#include "jrjc/sample.h"
#include "tests/embed/support.h"

namespace jrjc::test {
namespace {

constexpr int thread_count = 8;

/// It uses shared data, the tape, a solver, linear algebra, recursion, the host, printing and random numbers.
Program busy_program() {
  const HostFunction half{
      .name = "half",
      .value = [](HostFunction::Arguments x, std::span<double> y) { y[0] = x[0].values[0] / 2; },
      .pullback = [](HostFunction::Arguments x, auto, auto weights) { x[0].adjoints[0] += weights[0] / 2; }};
  return Program::from_source(R"(
    functions {
      real half(real x);
      real nested(real x, int n) { return n == 0 ? x : sin(nested(x, n - 1)); }
      vector decay(real t, vector y, real rate) { return -rate * y; }
    }
    transformed data { vector[20] y = linspaced_vector(20, -1, 2); }
    parameters { real mu; real<lower=0> sigma; }
    model {
      if (mu > 5) { print(mu); reject("too large: ", mu); }
      y ~ student_t(3 + sigma, half(mu) + nested(mu, 3), sigma);
      [mu, sigma]' ~ multi_normal([0, 1]', [[1 + sigma, 0.5], [0.5, 2]]);
      target += ode_rk45(decay, [1]', 0, {0.1}, inv_logit(mu))[1];
    }
    generated quantities { real next = normal_rng(mu, sigma); })",
                              "busy.stan", {}, {half});
}

Numbers exercise(const CompiledModel& model) {
  Workspace workspace = model.make_workspace();
  Numbers results = {workspace.explain_rejection(Numbers{6, 0}).find("too large") != std::string::npos ? 1.0
                                                                                                       : 0.0};
  for (std::uint64_t step = 0; step < 200; ++step) {
    Numbers point = {std::sin(step), std::cos(step)}, values(3);
    for (const double value : evaluated(workspace, point)) results.push_back(value);
    workspace.generate(point, 1, step, values);
    workspace.unconstrain(values, point);
    results.insert(results.end(), {workspace.log_density(point), values[2]});
  }
  return results;
}

TEST_CASE("eight threads share one model, and the last of them frees it") {
  std::atomic<int> lines = 0;
  const CompileOptions options{.cache = false, .on_print = [&](std::string_view) { ++lines; }};
  const Program program = busy_program();
  std::vector<Numbers> results(thread_count);
  std::latch start(thread_count);
  {
    std::vector<std::jthread> threads;
    const CompiledModel model(program, {}, options);
    for (Numbers& result : results) {
      threads.emplace_back([&start, &result, model] {
        start.arrive_and_wait();
        result = exercise(model);
      });
    }
  }
  CHECK(lines == thread_count);
  const Numbers alone = exercise(CompiledModel(program, {}, options));
  CHECK(alone[0] == 1);
  for (const Numbers& result : results) CHECK(result == alone);
}

TEST_CASE("eight threads compile at once") {
  std::vector<double> results(thread_count);
  {
    std::vector<std::jthread> threads;
    for (int number = 0; number < thread_count; ++number) {
      threads.emplace_back([&result = results[number], number] {
        const std::string source =
            "parameters { real x; } model { x ~ normal(" + std::to_string(number) + ", 1); }";
        Workspace workspace = workspace_of(source);
        result = evaluated(workspace, {0})[1];
      });
    }
  }
  CHECK(results == Numbers{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("eight chains on eight threads draw what they draw on one") {
  Target target;
  target.add_model("busy", busy_program());
  SUBCASE("in one model") {}
  SUBCASE("in a space") {
    target.add_model(
        "plain", Program::from_source("parameters { real x; } model { x ~ std_normal(); target += -36; }"));
  }
  SUBCASE("in a family") {
    target = Target::from_family(
        Program::from_source(R"(
      data { int K; array[K] int active; }
      parameters { vector[K] beta; real mu; }
      model { beta ~ std_normal(); mu ~ std_normal(); 1 ~ normal(mu + dot_product([1, 2, 3][active], beta), 1); })"),
        R"({"type": "subset", "candidates": 3, "size": "K", "indices": "active", "per_candidate": ["beta"],
          "prior": {"type": "bernoulli", "probability": 0.5}})");
  }
  const auto draws_on = [&](int threads) {
    std::map<int, Numbers> draws;
    sample(target, {},
           {.chains = thread_count, .threads = threads, .warmup = 50, .samples = 50, .cache = false},
           {.on_draw = [&](const Draw& draw) { draws[draw.chain].push_back(draw.values.back()); },
            .on_progress = [](auto) {}});
    return draws;
  };
  const auto together = draws_on(thread_count);
  CHECK(together.size() == thread_count);
  CHECK(together == draws_on(1));
}

}  // namespace
}  // namespace jrjc::test

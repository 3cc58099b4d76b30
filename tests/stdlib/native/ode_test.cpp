#include "tests/stdlib/native/block_harness.h"

namespace jrjc::native::testing {
namespace {

// A decay chain: y1' = -a y1 and y2' = a y1 - b y2 + c t. It fails after the time in its constants.

bool chain(void*, double time, const double* y, const double* k, const double* last_time, double* rates) {
  rates[0] = -k[0] * y[0];
  rates[1] = k[0] * y[0] - k[1] * y[1] + k[2] * time;
  return time <= *last_time;
}

bool chain_pullback(void*, double time, const double* y, const double* k, const double* last_time,
                    double* rates, const double* weights, double* y_adjoints, double* k_adjoints) {
  y_adjoints[0] += k[0] * (weights[1] - weights[0]);
  y_adjoints[1] -= k[1] * weights[1];
  k_adjoints[0] += y[0] * (weights[1] - weights[0]);
  k_adjoints[1] -= y[1] * weights[1];
  k_adjoints[2] += time * weights[1];
  return chain(nullptr, time, y, k, last_time, rates);
}

constexpr Callback callback{nullptr, chain, chain_pullback};
constexpr const char* solvers[] = {"ode_rk45", "ode_ckrk", "ode_bdf", "ode_adams"};
enum Position : std::uint8_t {
  Solution,
  InitialState = 2,
  InitialTime,
  Times,
  Arguments,
  Constants,
  Controls
};

Call problem(const std::string& solver, std::vector<double> rates, const Callback& system = callback) {
  return {solver,
          {{2, 3},
           {6, 5},
           {2, 1, {2, 0}},
           {1, 1, {0}},
           {3, 1, {0.5, 1, 4}},
           {3, 1, std::move(rates)},
           {1, 1, {1e9}},
           {4, 1, {1e-12, 1e-12, 1e4, 0}}},
          &system};
}

void check_solution(Call& call) {
  REQUIRE(call.forward() == "");
  const double a = call.blocks[Arguments].values[0];
  const double b = call.blocks[Arguments].values[1];
  for (int k = 0; k < 3; ++k) {
    const double t = call.blocks[Times].values[k];
    CHECK(call.blocks[Solution](0, k) == doctest::Approx(2 * std::exp(-a * t)).epsilon(1e-9));
    CHECK(call.blocks[Solution](1, k) ==
          doctest::Approx(2 * a / (b - a) * (std::exp(-a * t) - std::exp(-b * t))).epsilon(1e-9));
  }
}

TEST_CASE("solvers find the closed form, also at a repeated time") {
  for (const std::string solver : solvers) {
    CAPTURE(solver);
    Call call = problem(solver, {0.7, 1.9, 0});
    check_solution(call);
    call.blocks[Times].values = {1, 1, 2};
    for (Block& block : call.blocks) block.is_constant = true;
    check_solution(call);
    // Stopping at each time, even where two differ only by rounding.
    call.blocks[Controls].values[3] = 1;
    check_solution(call);
    call.blocks[Times].values = {0.3, 0.1 + 0.2, 2};
    check_solution(call);
  }
}

TEST_CASE("a stiff system needs no pullback where no derivative is wanted") {
  const Callback value_only{nullptr, chain, nullptr};
  Call call = problem("ode_bdf", {0.7, 1e7, 0}, value_only);
  for (Block& block : call.blocks) block.is_constant = true;
  check_solution(call);
}

TEST_CASE("the stiff solver takes over from the explicit one at any stiffness") {
  for (const double rate : {3.0, 1e2, 1e3, 1e4, 1e6}) {
    CAPTURE(rate);
    Call call = problem("ode_bdf", {0.7, rate, 0});
    check_solution(call);
  }
}

TEST_CASE("the stiff solver goes on where only an explicit step leaves the domain of the rates") {
  constexpr auto nonnegative = [](void*, double time, const double* y, const double* k,
                                  const double* last_time, double* rates) {
    return chain(nullptr, time, y, k, last_time, rates) && y[1] >= 0;
  };
  const Callback guarded{nullptr, nonnegative, nullptr};
  Call call = problem("ode_bdf", {0.7, 1e7, 0}, guarded);
  for (Block& block : call.blocks) block.is_constant = true;
  check_solution(call);
}

TEST_CASE("each input's adjoint is right, alone and with the others") {
  Random random(5, 0);
  for (const std::string solver : solvers) {
    for (const Position input : {InitialState, InitialTime, Times, Arguments}) {
      CAPTURE(solver);
      CAPTURE(static_cast<int>(input));
      Call call = problem(solver, {0.7, 1.9, 0.3});
      call.check_adjoint(random, 1, input, 1e-5);
      for (const Position other : {InitialState, InitialTime, Times, Arguments}) {
        call.blocks[other].is_constant = other != input;
      }
      call.check_adjoint(random, 1, input, 1e-5);
    }
  }
}

TEST_CASE("a stiff system needs the stiff solver") {
  Call stiff = problem("ode_bdf", {0.7, 1e7, 0});
  check_solution(stiff);
  CHECK(problem("ode_rk45", {0.7, 1e7, 0}).forward().find("max_num_steps") != std::string::npos);
}

TEST_CASE("bad inputs and failures are rejections") {
  for (const std::string solver : solvers) {
    CAPTURE(solver);
    const auto failure_with = [&](Position input, std::size_t element, double value) {
      Call call = problem(solver, {0.7, 1.9, 0});
      call.blocks[input].values[element] = value;
      return call.forward();
    };
    CHECK(failure_with(Constants, 0, 2) == callback_failed);
    CHECK(failure_with(Times, 1, 0.4) == "the times must be in increasing order");
    CHECK(failure_with(InitialTime, 0, 0.5) == "the initial time must be less than the first time");
    CHECK(failure_with(InitialState, 1, INFINITY) == "the initial state must be finite");
    CHECK(failure_with(Controls, 0, 0) == "the tolerances must be positive and finite");
    CHECK(failure_with(Controls, 2, 3).find("max_num_steps") != std::string::npos);
    CHECK(failure_with(Arguments, 0, -1e4) != "");
  }
}

}  // namespace
}  // namespace jrjc::native::testing

// Boost.Odeint's Runge-Kutta methods, with the step control and the first step that Stan gives them.

#include "stdlib/native/ode_runge_kutta.h"

#include <algorithm>
#include <boost/numeric/odeint/integrate/integrate_times.hpp>
#include <boost/numeric/odeint/integrate/max_step_checker.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>

#include "stdlib/native/blocks.h"

namespace jrjc::native {
namespace {

/// A coupled state in scratch memory. Odeint sizes its temporaries after it, so they are there too.
struct State {
  using value_type = double;
  using iterator = double*;
  using const_iterator = double*;

  Scratch* scratch = nullptr;
  double* data = nullptr;
  Index size = 0;

  [[nodiscard]] double* begin() const { return data; }
  [[nodiscard]] double* end() const { return data + size; }
};

State make_state(Scratch& scratch, Index size) { return {&scratch, scratch.take(size), size}; }

}  // namespace
}  // namespace jrjc::native

// Which type stands for "true" depends on Boost's version.
template <>
struct boost::numeric::odeint::is_resizeable<jrjc::native::State> : is_resizeable<std::vector<double>> {};

template <>
struct boost::numeric::odeint::resize_impl<jrjc::native::State, jrjc::native::State> {
  static void resize(jrjc::native::State& state, const jrjc::native::State& like) {
    state = jrjc::native::make_state(*like.scratch, like.size);
  }
};

namespace jrjc::native {
namespace {

namespace odeint = boost::numeric::odeint;

constexpr double first_step = 0.1;

constexpr struct StiffnessSettings {
  /// The method is stable up to 3.3 for a step times the largest rate of decay, and its error control holds
  /// steps near there once the system is stiff (Hairer and Wanner, Solving ODEs II, IV.2).
  double largest_scaled_step = 1.5;
  /// A test takes a Jacobian, and so is made only this often.
  int attempts_between_tests = 16;
  /// A system that is only somewhat stiff keeps under that limit by taking very many steps.
  int most_attempts = 2000;
} stiffness;

/// Odeint can be stopped only by an exception.
struct Rejection {
  const char* reason;
};

template <class MakeStepper>
const char* solve(const BlockCall& call, const OdeSystem& system, MakeStepper make_stepper) try {
  if (const char* failure = system.validate()) return failure;
  State state = make_state(*call.scratch, system.size());
  system.initialize(state.data);
  const State times = make_state(*call.scratch, std::ssize(system.times()) + 1);
  times.data[0] = system.initial_time();
  std::ranges::copy(system.times(), times.data + 1);

  const auto differentiate = [&](const State& coupled, State& rates, double time) {
    if (!system.differentiate(time, coupled.data, rates.data)) throw Rejection{callback_failed};
  };
  Index index = -1;
  const auto record = [&](const State& coupled, double) {
    if (const char* failure = index < 0 ? nullptr : system.record(index, coupled.data))
      throw Rejection{failure};
    ++index;
  };
  odeint::integrate_times(make_stepper(system.absolute_tolerance(), system.relative_tolerance()),
                          differentiate, state, times.begin(), times.end(), first_step, record,
                          odeint::max_step_checker(system.most_steps()));
  return nullptr;
} catch (const Rejection& rejection) {
  return rejection.reason;
} catch (const odeint::no_progress_error&) {
  return too_many_steps;
} catch (const odeint::odeint_error&) {
  return step_control_failed;
}

const char* solve_dormand_prince(const BlockCall& call) {
  const OdeSystem system(call);
  if (system.stops_at_times()) {
    return solve(call, system, [](double absolute, double relative) {
      return odeint::make_controlled(absolute, relative, odeint::runge_kutta_dopri5<State>());
    });
  }
  return solve(call, system, [](double absolute, double relative) {
    return odeint::make_dense_output(absolute, relative, odeint::runge_kutta_dopri5<State>());
  });
}

const char* solve_cash_karp(const BlockCall& call) {
  return solve(call, OdeSystem(call), [](double absolute, double relative) {
    return odeint::make_controlled(absolute, relative, odeint::runge_kutta_cash_karp54<State>());
  });
}

/// A bound on the size of the Jacobian's eigenvalues: the square root of a norm of its square, which units of
/// the state affect less than they do its own norm.
double largest_rate(const Dense& jacobian, const Dense& square) {
  set_zero(square);
  multiply_add(square, 1, jacobian, jacobian);
  double sum = 0;
  square.for_each([&](Index i, Index j) { sum += std::abs(square(i, j)); });
  return std::sqrt(sum);
}

}  // namespace

OdeProgress advance_until_stiff(const OdeSystem& system, Scratch& scratch, double* coupled) {
  OdeProgress progress{.time = system.initial_time()};
  const State state{&scratch, coupled, system.size()};
  State next = make_state(scratch, system.size());
  State rates = make_state(scratch, system.size());
  State next_rates = make_state(scratch, system.size());
  const Dense square = zeros(scratch, system.states(), system.states());
  // A trial step may leave the domain of the rates, which is then a matter for the other method.
  bool has_rates = true;
  const auto differentiate = [&](const State& at, State& result, double time) {
    has_rates = has_rates && system.differentiate(time, at.data, result.data);
  };
  differentiate(state, rates, progress.time);
  auto stepper = odeint::make_controlled(system.absolute_tolerance(), system.relative_tolerance(),
                                         odeint::runge_kutta_dopri5<State>());
  double step = std::min(first_step, system.times().front() - progress.time) / 64;
  int attempts = 0;
  for (const double end : system.times()) {
    for (int steps = 0; progress.time < end; ++steps) {
      if (++attempts > stiffness.most_attempts || steps == system.most_steps()) return progress;
      if (attempts % stiffness.attempts_between_tests == 0 &&
          !(system.linearize(progress.time, coupled, next.data) &&
            step * largest_rate(system.jacobian(), square) <= stiffness.largest_scaled_step))
        return progress;
      const bool is_last = step >= end - progress.time;
      double time = progress.time;
      double length = is_last ? end - time : step;
      const bool is_taken =
          stepper.try_step(differentiate, state, rates, time, next, next_rates, length) == odeint::success;
      if (!has_rates || !is_finite({next.begin(), next.end()}) ||
          !is_finite({next_rates.begin(), next_rates.end()}))
        return progress;
      step = is_taken && is_last ? std::max(step, length) : length;
      if (!is_taken) continue;
      std::ranges::copy(next, coupled);
      std::swap(rates, next_rates);
      progress.time = is_last ? end : time;
    }
    progress.failure = system.record(progress.recorded++, coupled);
    if (progress.failure != nullptr) break;
  }
  return progress;
}

const BlockFunction ode_rk45{2, solve_dormand_prince, OdeSystem::add_adjoints};
const BlockFunction ode_ckrk{2, solve_cash_karp, OdeSystem::add_adjoints};

}  // namespace jrjc::native

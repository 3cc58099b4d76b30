// Boost.Odeint's Runge-Kutta methods, with the step control and the first step that Stan gives them.

#include <algorithm>
#include <boost/numeric/odeint/integrate/integrate_times.hpp>
#include <boost/numeric/odeint/integrate/max_step_checker.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>

#include "stdlib/native/blocks.h"
#include "stdlib/native/ode_system.h"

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
  constexpr double first_step = 0.1;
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

}  // namespace

const BlockFunction ode_rk45{2, solve_dormand_prince, OdeSystem::add_adjoints};
const BlockFunction ode_ckrk{2, solve_cash_karp, OdeSystem::add_adjoints};

}  // namespace jrjc::native

#include "compiler/autodiff/sensitivities.h"

#include "compiler/ir/builder.h"
#include "compiler/ir/copy.h"
#include "compiler/ir/effects.h"
#include "stdlib/native/solvers.h"

namespace jrjc::autodiff {
namespace {

using ir::Kind;
using ir::Value;

/// Beyond these the code would take longer to compile than it saves.
constexpr std::int64_t most_states = 8;
constexpr std::int64_t most_instructions = 2500;

/// The sizes of `native::OdeSystem`.
struct Sizes {
  std::int64_t states, arguments, state_columns, columns;
};

std::optional<Sizes> sizes_of(const ir::Function& function, const ir::Instruction& call) {
  enum : std::uint8_t { InitialState = 2, InitialTime = 3, Arguments = 5 };
  const auto number = [&](std::size_t operand, std::size_t field) {
    return function.as_integer(call.operands[operand * ir::native_stride + field]).value_or(-1);
  };
  const auto count = [&](std::size_t operand) {
    return std::min(number(operand, 2), number(operand, 3)) < 0 ? -1
                                                                : number(operand, 2) * number(operand, 3);
  };
  const std::int64_t states = count(InitialState);
  const std::int64_t arguments = count(Arguments);
  const std::int64_t state_columns = number(InitialState, 1) != 0 || number(InitialTime, 1) != 0 ? states : 0;
  const std::int64_t columns = state_columns + (number(Arguments, 1) != 0 ? arguments : 0);
  if (states < 1 || states > most_states || arguments < 0 || columns == 0) return std::nullopt;
  return Sizes{states, arguments, state_columns, columns};
}

void make_coupled(ir::Module& module, ir::Function& function, const Sizes& sizes) {
  enum : std::uint8_t { Weights, StateAdjoints, ArgumentAdjoints, Result, Time, State };
  const std::vector<Value> old = function.parameters;
  function.parameters.erase(function.parameters.begin(), function.parameters.begin() + Result);
  function.outputs = 1;
  const ir::Block pullback = std::exchange(function.body, {});
  ir::Builder b(module, function, function.body);
  const std::int64_t n = sizes.states;
  std::vector<Value> rates(static_cast<std::size_t>(n * (1 + sizes.columns)));
  for (std::int64_t i = 0; i < n; ++i) {
    std::unordered_map<Value, Value> renamed;
    for (const auto& [parameter, size] :
         {std::pair(Weights, n), {StateAdjoints, n}, {ArgumentAdjoints, sizes.arguments}, {Result, n}})
      renamed[old[parameter]] = b.zeros(b.integer(size));
    const auto element = [&](std::size_t parameter, std::int64_t index) {
      return b.load(parameter == State ? old[State] : renamed.at(old[parameter]), b.integer(index));
    };
    b.store(renamed.at(old[Weights]), b.integer(i), b.real(1));
    for (const Value value : pullback) b.append(ir::copy_of(function, value, {}, renamed));
    rates[static_cast<std::size_t>(i)] = element(Result, i);
    for (std::int64_t column = 0; column < sizes.columns; ++column) {
      const std::int64_t start = n * (1 + column);
      Value rate =
          column < sizes.state_columns ? b.real(0) : element(ArgumentAdjoints, column - sizes.state_columns);
      for (std::int64_t j = 0; j < n; ++j)
        rate = b.add(rate, b.multiply(element(StateAdjoints, j), element(State, start + j)));
      rates[static_cast<std::size_t>(start + i)] = rate;
    }
  }
  for (std::int64_t position = 0; const Value rate : rates) b.store(old[Result], b.integer(position++), rate);
}

}  // namespace

void add_sensitivity_equations(ir::Module& module, std::size_t index) {
  ir::Function& function = module.functions[index];
  ir::walk(function, function.body, [&](Value value) {
    ir::Instruction& call = function[value];
    if (call.op != ir::Op::NativeBlock) return;
    ir::Native solver = module.natives[ir::entry(call)];
    const auto sizes = native::takes_coupled_rates(solver.name) ? sizes_of(function, call) : std::nullopt;
    if (!sizes || !solver.pullback) return;
    ir::Function coupled = module.functions[*solver.pullback];
    std::int64_t length = 3 * sizes->states * sizes->columns;
    ir::walk(coupled, coupled.body, [&](Value /*value*/) { ++length; });
    if (length * sizes->states > most_instructions) return;
    make_coupled(module, coupled, *sizes);
    solver.coupled = module.functions.size();
    coupled.name += ".coupled." + std::to_string(module.functions.size());
    module.functions.push_back(std::move(coupled));
    call.payload = std::ssize(module.natives);
    module.natives.push_back(std::move(solver));
  });
}

}  // namespace jrjc::autodiff

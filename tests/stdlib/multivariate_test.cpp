// Every distribution that has a container among its arguments and can be drawn from. If y is drawn at one set
// of arguments, p(y | others) / p(y | those) has mean 1 only if the draws and the density's constant are
// right.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/stdlib/signatures.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

/// A value that suits any argument of its type: a vector is an increasing simplex, and a matrix is positive
/// definite or a Cholesky factor. `shift` moves it.
std::string value_of(const ast::Parameter& parameter, const std::string& function, double shift) {
  std::string vector = fmt::format("[{}, 0.3, {}]", 0.2 + 0.2 * shift, 0.5 - 0.2 * shift);
  const std::string factor =
      fmt::format("[[{}, 0, 0], [0.5, 1.2, 0], [{}, -0.4, 0.8]]", 1 + shift / 2, 0.3 + shift);
  switch (parameter.type.base) {
    case BaseType::Int: return "4";
    case BaseType::Real: return fmt::format("{}", (parameter.name == "nu" ? 6.5 : 1.5) + 2 * shift);
    case BaseType::Vector: return vector + "'";
    case BaseType::RowVector: return vector;
    default: return function.find("cholesky") == std::string::npos ? "tcrossprod(" + factor + ")" : factor;
  }
}

std::string values_of(std::span<const ast::Parameter> parameters, const std::string& function, double shift) {
  std::vector<std::string> values;
  for (const ast::Parameter& parameter : parameters) values.push_back(value_of(parameter, function, shift));
  return fmt::format("{}", fmt::join(values, ", "));
}

/// The mean of the last generated quantity, less `expected`, in standard errors.
double standard_score(const std::string& program, double expected) {
  const auto evaluator = evaluator_of(program, {.gradient = false});
  Random random(2, 0);
  std::vector<double> draw(evaluator->draw_size());
  double total = 0;
  double squares = 0;
  for (int k = 0; k < 40000; ++k) {
    if (!evaluator->write_draw({}, &random, draw)) FAIL(evaluator->last_rejection());
    total += draw.back() - expected;
    squares += (draw.back() - expected) * (draw.back() - expected);
  }
  return total / std::sqrt(squares);
}

TEST_CASE("likelihood ratios of draws have mean 1") {
  std::set<std::string> families;
  for (const auto& overload : library_signatures()) {
    const ast::Function& rng = overload.signature;
    if (!rng.name.ends_with("_rng")) continue;
    const std::string family = rng.name.substr(0, rng.name.size() - 4);
    const ast::Function* density = find_signature(family + "_lpdf");
    if (density == nullptr) density = find_signature(family + "_lpmf");
    if (density == nullptr ||
        std::ranges::all_of(density->parameters, &Type::is_scalar, &ast::Parameter::type))
      continue;
    if (!families.insert(family).second) continue;

    // The density takes those of the generator's arguments that it has by name.
    std::vector<ast::Parameter> shared = rng.parameters;
    std::erase_if(shared, [&](const ast::Parameter& parameter) {
      return std::ranges::count(density->parameters.begin() + 1, density->parameters.end(), parameter.name,
                                &ast::Parameter::name) == 0;
    });
    const std::string program = fmt::format(
        "functions {{ real ratio({0} y) {{ return exp({1}(y | {2}) - {1}(y | {3})); }} }}\n"
        "generated quantities {{ real result = ratio({4}({5})); }}",
        to_string(rng.result), density->name, values_of(shared, family, 0.02), values_of(shared, family, 0),
        rng.name, values_of(rng.parameters, family, 0));
    CAPTURE(program);
    CHECK(std::abs(standard_score(program, 1)) < 4);
  }
  CHECK(families.size() >= 19);
}

TEST_CASE("paths of a hidden Markov model have the smoothed probabilities") {
  const std::string program = R"(
    transformed data {
      matrix[3, 4] log_omega = [[-1, 0.5, 0, -2], [0, -1, 1, 0.3], [0.4, 0, -900, 1]];
      matrix[3, 3] Gamma = [[0.7, 0.2, 0.1], [0, 0.5, 0.5], [0.6, 0.1, 0.3]];
      vector[3] rho = [0.2, 0.5, 0.3]';
      matrix[3, 4] smoothed = hmm_hidden_state_prob(log_omega, Gamma, rho);
    }
    generated quantities {
      array[4] int path = hmm_latent_rng(log_omega, Gamma, rho);
      real result = 0;
      for (t in 1:4) result += path[t] - [1, 2, 3] * smoothed[:, t];
    })";
  CHECK(std::abs(standard_score(program, 0)) < 4);
}

}  // namespace
}  // namespace jrjc::testing

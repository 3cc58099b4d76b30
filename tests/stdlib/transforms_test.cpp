// Each transform of the library, through the functions that users and declarations call.

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <numeric>

#include "tests/stdlib/signatures.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

using Vector = std::vector<double>;

/// The arguments of each transform, with `y` a vector of 6, where they are not just `y`.
const std::multimap<std::string, std::pair<std::string, std::string>> arguments = {
    {"lower_bound", {"y", ", 1.5"}},
    {"upper_bound", {"y", ", -2"}},
    {"lower_upper_bound", {"y", ", -1, 3"}},
    {"lower_upper_bound", {"y", ", negative_infinity(), 3"}},
    {"lower_upper_bound", {"y", ", -1, positive_infinity()"}},
    {"offset_multiplier", {"y", ", 2, 0.3"}},
    {"sum_to_zero", {"y", ""}},
    {"sum_to_zero", {"to_matrix(y, 2, 3)", ""}},
    {"stochastic_column", {"to_matrix(y, 2, 3)", ""}},
    {"stochastic_row", {"to_matrix(y, 2, 3)", ""}},
    {"cholesky_factor_corr", {"y, 4", ""}},
    {"cholesky_factor_cov", {"y, 3, 3", ""}},
    {"cholesky_factor_cov", {"y, 6, 1", ""}},
    {"corr_matrix", {"y, 4", ""}},
    {"cov_matrix", {"y, 3", ""}},
};

constexpr std::size_t dimension = 6;

constexpr const char* program = R"(
parameters {{ vector[6] y; }}
transformed parameters {{ real used = sum({0}_jacobian({1}{2})); }}
generated quantities {{
  vector[6] back = to_vector({0}_unconstrain({0}_constrain({1}{2}){2}));
  vector[{3}] x = head(append_row(to_vector({0}_constrain({1}{2})), zeros_vector({3})), {3});
}}
)";
constexpr std::size_t back_offset = dimension + 1;
constexpr std::size_t x_offset = back_offset + dimension;
constexpr std::size_t x_size = 16;

double dot(const Vector& x, const Vector& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

/// The log of the volume spanned by those of `vectors` that do not depend on the ones before.
double log_volume(std::vector<Vector> vectors) {
  std::vector<Vector> basis;
  double total = 0;
  for (Vector& v : vectors) {
    for (const Vector& unit : basis) {
      const double projection = dot(unit, v);
      for (std::size_t i = 0; i < v.size(); ++i) v[i] -= projection * unit[i];
    }
    const double length = std::sqrt(dot(v, v));
    if (length < 1e-7) continue;
    for (double& element : v) element /= length;
    basis.push_back(v);
    total += std::log(length);
  }
  CHECK(basis.size() == dimension);
  return total;
}

void check_transform(const std::string& name, const std::string& first, const std::string& rest) {
  INFO(name, "(", first, rest, ")");
  const auto evaluator = evaluator_of(fmt::format(program, name, first, rest, x_size), {.value = false});
  Random random(3, 0);
  const auto draw_at = [&](const Vector& y) {
    Vector draw(evaluator->draw_size());
    if (!evaluator->write_draw(y, &random, draw)) FAIL(evaluator->last_rejection());
    return draw;
  };
  Vector y(dimension);
  for (double& coordinate : y) coordinate = random.normal();
  Vector gradient(dimension);
  const double log_jacobian = evaluator->log_density_gradient(y, gradient);

  // A unit vector has one coordinate to spare, so it has no inverse and no determinant.
  const bool is_unit = name == "unit_vector";
  std::vector<Vector> rows(x_size, Vector(dimension));
  std::vector<Vector> columns(dimension, Vector(x_size));
  for (std::size_t j = 0; j < dimension; ++j) {
    CHECK(draw_at(y)[back_offset + j] ==
          doctest::Approx(is_unit ? y[j] / std::sqrt(dot(y, y)) : y[j]).epsilon(1e-10));
    const auto moved = [&](double value) {
      Vector point = y;
      point[j] = value;
      return point;
    };
    CHECK(gradient[j] ==
          doctest::Approx(
              numerical_slope([&](double value) { return evaluator->log_density(moved(value)); }, y[j]))
              .epsilon(1e-8));
    for (std::size_t i = 0; i < x_size; ++i) {
      rows[i][j] = columns[j][i] =
          numerical_slope([&](double value) { return draw_at(moved(value))[x_offset + i]; }, y[j]);
    }
  }
  // Densities are of a value's first free elements, but for a sum of zero they are of volume in its subspace.
  const double expected = is_unit ? -0.5 * dot(y, y) : log_volume(name == "sum_to_zero" ? columns : rows);
  CHECK(log_jacobian == doctest::Approx(expected).epsilon(1e-7));
}

TEST_CASE("each transform has its inverse, and the log Jacobian of a numerical determinant") {
  std::string previous;
  int count = 0;
  for (const auto& overload : library_signatures()) {
    const std::string& function = overload.signature.name;
    if (!function.ends_with("_jacobian") || function == previous) continue;
    previous = function;
    ++count;
    const std::string name = function.substr(0, function.rfind('_'));
    const auto [first, last] = arguments.equal_range(name);
    if (first == last) check_transform(name, "y", "");
    for (auto entry = first; entry != last; ++entry)
      check_transform(name, entry->second.first, entry->second.second);
  }
  CHECK(count >= 15);
}

}  // namespace
}  // namespace jrjc::testing

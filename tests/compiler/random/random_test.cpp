// Random programs: optimised code against unoptimised code, and gradients against differences.
// JRJC_RANDOM_PROGRAMS sets how many are tried, and JRJC_RANDOM_SEED the seed of the first.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "runtime/model/batch.h"
#include "runtime/model/differences.h"
#include "runtime/model/sparse_hessian.h"
#include "tests/compiler/random/random_program.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

using Vector = std::vector<double>;

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

double largest(const Vector& values) {
  double result = 0;
  for (const double value : values) result = std::max(result, std::abs(value));
  return result;
}

void require_close(std::string_view what, double found, double expected, double tolerance) {
  if (found == expected || std::abs(found - expected) <= tolerance) return;
  throw std::runtime_error(fmt::format("{} is {}, but should be {}", what, found, expected));
}

/// Along a random direction within each parameter. A step may cross a branch, so several are tried.
void compare_with_differences(Evaluator& model, const Vector& point, const Vector& gradient, double scale,
                              Random& random) {
  for (const Variable& variable : model.variables()) {
    Vector direction(point.size());
    double slope = 0;
    for (std::size_t i = variable.coordinate_offset;
         i < variable.coordinate_offset + variable.coordinate_count; ++i) {
      direction[i] = random.normal();
      slope += direction[i] * gradient[i];
    }
    const auto along = [&](double distance) {
      Vector moved = point;
      for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += distance * direction[i];
      return model.log_density(moved);
    };
    double found = 0;
    const auto agrees = [&](double step) {
      found = numerical_slope(along, 0, step);
      return std::abs(found - slope) <= scale * (1e-8 + 1e-14 / step);
    };
    if (variable.coordinate_count == 0 || std::ranges::any_of(Vector{1e-4, 1e-6, 1e-8}, agrees)) continue;
    require_close("the slope in " + variable.name, slope, found, 0);
  }
}

void compare_draws(Evaluator& fast, Evaluator& plain, const Vector& point, double tolerance) {
  Vector found(fast.draw_size());
  Vector expected(plain.draw_size());
  fast.write_draw(point, nullptr, found);
  plain.write_draw(point, nullptr, expected);
  for (std::size_t i = 0; i < expected.size(); ++i)
    require_close(fmt::format("value {} of the draw", i), found.at(i), expected[i], tolerance);
}

/// The sparse Hessian of `fast` has every entry that a product of `plain` needs.
void compare_hessians(Evaluator& fast, Evaluator& plain, const Vector& point, Random& random) {
  const std::size_t size = point.size();
  Vector direction(size);
  for (double& coordinate : direction) coordinate = random.normal();
  Vector expected(size);
  if (!gradient_differences(plain, point, direction, expected)) return;
  // Differences mean nothing across a kink, or where the curvature changes quickly.
  Vector beside = point;
  Vector nearby(size);
  for (std::size_t i = 0; i < size; ++i) beside[i] += 2e-5 * direction[i];
  const double tolerance = 1e-3 * (1 + largest(expected));
  if (!gradient_differences(plain, beside, direction, nearby)) return;
  for (std::size_t i = 0; i < size; ++i) {
    if (!(std::abs(nearby[i] - expected[i]) < tolerance)) return;
  }
  SecondDerivatives& derivatives = *second_derivatives_of(fast);
  const SparsityPattern pattern =
      derivatives.hessian_pattern(point, size * size).value_or(SparsityPattern::dense(size));
  std::vector<std::size_t> coordinates(size);
  std::iota(coordinates.begin(), coordinates.end(), 0);
  Vector entries(pattern.rows.size());
  if (!ColouredHessian(pattern, coordinates, size).evaluate(derivatives, point, entries)) return;
  Vector product(size);
  std::size_t entry = 0;
  pattern.for_each([&](std::size_t row, std::size_t column) {
    product[row] += entries[entry] * direction[column];
    if (row != column) product[column] += entries[entry] * direction[row];
    ++entry;
  });
  for (std::size_t i = 0; i < size; ++i)
    require_close(fmt::format("element {} of the Hessian's product", i), product[i], expected[i], tolerance);
}

/// Returns whether the point had a density, and one smooth enough to compare.
bool compare_at(Evaluator& fast, Evaluator& plain, const Vector& point, bool has_draws, Random& random) {
  Vector expected_gradient(point.size());
  Vector gradient(point.size());
  const double expected = plain.log_density_gradient(point, expected_gradient);
  const double steepness = std::isfinite(expected) ? largest(expected_gradient) : 0;
  if (steepness > 1e6) return false;
  const double scale = 1 + steepness + (std::isfinite(expected) ? std::abs(expected) : 0);
  require_close("the density alone", fast.log_density(point), expected, 1e-10 * scale);
  require_close("the density", fast.log_density_gradient(point, gradient), expected, 1e-10 * scale);
  if (!std::isfinite(expected)) return false;
  for (std::size_t i = 0; i < point.size(); ++i)
    require_close(fmt::format("gradient[{}]", i), gradient[i], expected_gradient[i], 1e-9 * scale);
  compare_with_differences(fast, point, gradient, scale, random);
  compare_hessians(fast, plain, point, random);
  if (has_draws) compare_draws(fast, plain, point, 1e-10 * scale);
  return true;
}

/// Many points at once, which may take different branches or be rejected, against one at a time.
void compare_batch(Evaluator& model, Random& random) {
  constexpr std::size_t count = 19;
  const std::size_t size = model.dimension();
  Vector points(count * size);
  for (double& coordinate : points) coordinate = 0.6 * random.normal();
  Vector values(count), gradients(points.size()), gradient(size);
  evaluate(model, {points, values, gradients});
  for (std::size_t point = 0; point < count; ++point) {
    const double expected =
        model.log_density_gradient(std::span(points).subspan(point * size, size), gradient);
    const bool is_finite = std::isfinite(expected);
    if (is_finite && !(largest(gradient) < 1e6)) continue;
    const double scale = is_finite ? 1 + largest(gradient) + std::abs(expected) : 0;
    require_close("the density in a batch", values[point], expected, 1e-10 * scale);
    for (std::size_t i = 0; is_finite && i < size; ++i)
      require_close("the gradient in a batch", gradients[point * size + i], gradient[i], 1e-9 * scale);
  }
}

struct Outcome {
  bool was_compared = false;
  /// Empty if all is well.
  std::string problem;
};

Outcome try_program(const RandomProgram& program) {
  Outcome outcome;
  try {
    ModelOptions options{.draws = !program.derivations.empty() || !program.members.empty()};
    if (!program.members.empty()) options.member_variables = {"K", "active"};
    const auto fast = evaluator_of(program.text(), options, program.data);
    options.optimize = options.value = false;
    const auto plain = evaluator_of(program.text(), options, program.data);
    Random random(1, 0);
    for (std::size_t round = 0; round < 3; ++round) {
      if (!program.members.empty()) {
        const Member& member = program.members[round % program.members.size()];
        if (!fast->select(member) || !plain->select(member)) throw std::runtime_error("a member is rejected");
      }
      Vector point(plain->dimension());
      for (double& coordinate : point) coordinate = 0.6 * random.normal();
      outcome.was_compared |= compare_at(*fast, *plain, point, options.draws, random);
    }
    compare_batch(*fast, random);
  } catch (const std::exception& error) {
    outcome.problem = error.what();
  }
  return outcome;
}

/// Removes each statement without which there is still a problem.
RandomProgram shrink(RandomProgram program) {
  for (const auto list : {&RandomProgram::statements, &RandomProgram::derivations}) {
    for (std::size_t i = (program.*list).size(); i-- > 0;) {
      if (program.statements.size() + program.derivations.size() == 1) break;
      RandomProgram smaller = program;
      (smaller.*list).erase((smaller.*list).begin() + static_cast<std::ptrdiff_t>(i));
      if (!try_program(smaller).problem.empty()) program = std::move(smaller);
    }
  }
  return program;
}

TEST_CASE("optimisation changes no result, and derivatives agree with differences") {
  const std::uint64_t first = setting("JRJC_RANDOM_SEED", 1);
  const std::uint64_t count = setting("JRJC_RANDOM_PROGRAMS", 60);
  std::uint64_t compared = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    const RandomProgram program = make_random_program(seed);
    const Outcome outcome = try_program(program);
    compared += outcome.was_compared ? 1 : 0;
    if (outcome.problem.empty()) continue;
    const RandomProgram small = shrink(program);
    const auto stem = (std::filesystem::temp_directory_path() / fmt::format("jrjc-random-{}", seed)).string();
    std::ofstream(stem + ".stan") << small.text();
    std::ofstream(stem + ".json") << small.data;
    FAIL_CHECK(fmt::format("{}\nThe program is {}.stan, with {}.json{}", try_program(small).problem, stem,
                           stem, small.members.empty() ? "" : "; K and active are a family's"));
  }
  CHECK(compared >= count * 3 / 4);
}

}  // namespace
}  // namespace jrjc::testing

// Every distribution of one scalar that the library declares, with nothing known about it but its signatures.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "tests/stdlib/signatures.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
enum class Form : std::uint8_t { Density, Cdf, Ccdf };

constexpr const char* program = R"(
functions {{
  int whole(real x) {{
    int n = -8;
    int stride = 4096;
    while (stride > 0) {{
      if (n + stride <= x) n += stride;
      stride = stride %/% 2;
    }}
    return n;
  }}
}}
parameters {{ real form; vector[{}] x; }}
model {{ {} }}
generated quantities {{ real draw = {}; }}
)";

/// A distribution compiled with its variate and arguments as parameters.
class Distribution {
 public:
  explicit Distribution(const ast::Function& density)
      : parameters_(density.parameters), point_(1 + parameters_.size()) {
    const std::string family = density.name.substr(0, density.name.size() - 5);
    std::vector<std::string> values;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      values.push_back(fmt::format(fmt::runtime(is_integer(i) ? "whole(x[{}])" : "x[{}]"), i + 1));
    }
    const std::string arguments = fmt::format("{}", fmt::join(values.begin() + 1, values.end(), ", "));
    const std::string given = values[0] + (arguments.empty() ? "" : " | " + arguments);
    std::string model = fmt::format("if (form == 0) target += {}({});", density.name, given);
    has_cdf = find_signature(family + "_lcdf") != nullptr;
    has_rng = find_signature(family + "_rng") != nullptr;
    if (has_cdf) {
      model += fmt::format("else target += form == 1 ? {0}_lcdf({1}) : {0}_lccdf({1});", family, given);
    }
    const std::string draw = has_rng ? fmt::format("{}_rng({})", family, arguments) : "0";
    evaluator_ = evaluator_of(fmt::format(program, values.size(), model, draw), {.value = false});
  }

  [[nodiscard]] bool is_integer(std::size_t position) const {
    return parameters_[position].type.base == BaseType::Int;
  }
  [[nodiscard]] bool is_discrete() const { return is_integer(0); }

  /// Tries arguments until some variate has a density. `small_share` of the reals tried are below 1.
  void choose_arguments(Random& random, double small_share) {
    for (int attempt = 0; attempt < 1000; ++attempt) {
      for (std::size_t i = 1; i < parameters_.size(); ++i) {
        const bool is_small = random.uniform() < small_share;
        point_[1 + i] = is_integer(i) ? static_cast<double>(2 + random.index(12))
                        : is_small    ? 0.4 + 0.3 * random.uniform()
                                      : 2.5 + 3 * random.uniform();
      }
      for (int k = 1; k < 120; ++k) {
        inside = is_discrete() ? k % 15 : 0.05 * k;
        if (std::isfinite(log(Form::Density, inside))) return;
      }
    }
    FAIL("no arguments were accepted");
  }

  double log(Form form, double y) { return evaluator_->log_density(at(form, y)); }
  double operator()(Form form, double y) { return std::exp(log(form, y)); }

  /// Infinity for a count too large for an integer.
  double draw(Random& random) {
    std::vector<double> values(evaluator_->draw_size());
    return evaluator_->write_draw(point_, &random, values) ? values.back() : infinity;
  }

  void check_gradient(Form form, double y) {
    const std::vector<double> point = at(form, y);
    std::vector<double> gradient(point.size());
    if (!std::isfinite(evaluator_->log_density_gradient(point, gradient))) return;
    for (std::size_t i = 1; i < point.size(); ++i) {
      if (is_integer(i - 1)) continue;
      std::vector<double> moved = point;
      const double slope = numerical_slope(
          [&](double value) {
            moved[i] = value;
            return evaluator_->log_density(moved);
          },
          point[i]);
      INFO("form ", static_cast<int>(form), " at ", y, ", in ", parameters_[i - 1].name);
      CHECK(gradient[i] == doctest::Approx(slope).epsilon(1e-5));
    }
  }

  /// From 0, after the variate.
  double& argument(std::size_t position) { return point_[2 + position]; }

  [[nodiscard]] std::string arguments() const {
    return fmt::format("{}", fmt::join(point_.begin() + 2, point_.end(), ", "));
  }

  bool has_cdf = false;
  bool has_rng = false;
  /// A variate in the support.
  double inside = 0;

 private:
  const std::vector<double>& at(Form form, double y) {
    point_[0] = static_cast<double>(form);
    point_[1] = y;
    return point_;
  }

  std::vector<ast::Parameter> parameters_;
  std::vector<double> point_;
  std::unique_ptr<Evaluator> evaluator_;
};

/// A variate, and the probability up to it found from the density alone.
struct Step {
  double y;
  double probability;
};

std::vector<Step> sum_masses(Distribution& f) {
  std::vector<Step> steps;
  double total = 0;
  for (int n = -2; n < 2000; ++n) {
    total += f(Form::Density, n);
    steps.push_back({static_cast<double>(n), total});
  }
  return steps;
}

bool is_circular(Distribution& f) {
  return std::abs(f.log(Form::Density, f.inside) - f.log(Form::Density, f.inside + 2 * std::numbers::pi)) <
         1e-12;
}

/// Just inside the end of the support, or far out where it has none.
double support_end(Distribution& f, double side) {
  if (is_circular(f)) return side * std::numbers::pi;
  double in = std::asinh(f.inside);
  double out = side * 25;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = 0.5 * (in + out);
    (std::isfinite(f.log(Form::Density, std::sinh(middle))) ? in : out) = middle;
  }
  return std::sinh(in - side * 1e-7);
}

/// Simpson's rule, halved until it settles.
double integrate(const std::function<double(double)>& g, double a, double b, int depth = 0) {
  const double h = (b - a) / 4;
  const double ends = g(a) + g(b);
  const double middle = g(a + 2 * h);
  const double coarse = (ends + 4 * middle) * 2 * h / 3;
  const double fine = (ends + 2 * middle + 4 * (g(a + h) + g(b - h))) * h / 3;
  if (depth > 30 || !(std::abs(fine - coarse) > 1e-11)) return fine;
  return integrate(g, a, a + 2 * h, depth + 1) + integrate(g, a + 2 * h, b, depth + 1);
}

std::vector<Step> integrate_density(Distribution& f) {
  const double low = support_end(f, -1);
  const double start = std::asinh(low);
  constexpr int pieces = 400;
  const double width = (std::asinh(support_end(f, 1)) - start) / pieces;
  std::vector<Step> steps{{low, f.has_cdf ? f(Form::Cdf, low) : 0}};
  CHECK(steps[0].probability < 0.05);
  const auto integrand = [&](double t) { return f(Form::Density, std::sinh(t)) * std::cosh(t); };
  for (int k = 1; k <= pieces; ++k) {
    const double end = start + k * width;
    steps.push_back(
        {std::sinh(end - 1e-14), steps.back().probability + integrate(integrand, end - width, end)});
  }
  return steps;
}

void check_distribution_functions(Distribution& f, const std::vector<Step>& steps) {
  const double beyond = f.has_cdf ? f(Form::Ccdf, steps.back().y) : 0;
  CHECK(beyond < 0.2);
  CHECK(std::abs(steps.back().probability + beyond - 1) < 1e-7);
  if (!f.has_cdf) return;
  for (std::size_t k = 0; k < steps.size(); k += k < 40 ? 1 : f.is_discrete() ? k : 7) {
    CAPTURE(steps[k].y);
    CHECK(std::abs(f(Form::Cdf, steps[k].y) - steps[k].probability) < 1e-7);
    CHECK(std::abs(f(Form::Cdf, steps[k].y) + f(Form::Ccdf, steps[k].y) - 1) < 1e-12);
  }
  if (f.is_discrete()) return;
  CHECK(std::abs(f.log(Form::Cdf, infinity)) < 1e-12);
  CHECK(std::abs(f.log(Form::Ccdf, -infinity)) < 1e-12);
}

/// Kolmogorov's test, at a level of about 1e-5.
void check_draws(Distribution& f, const std::vector<Step>& steps, Random& random) {
  std::vector<double> draws(20000);
  const bool wraps = !f.is_discrete() && is_circular(f);
  for (double& y : draws) y = wraps ? std::remainder(f.draw(random), 2 * std::numbers::pi) : f.draw(random);
  std::ranges::sort(draws);
  const auto count = static_cast<double>(draws.size());
  double distance = 0;
  for (const Step& step : steps) {
    const auto below = static_cast<double>(std::ranges::upper_bound(draws, step.y) - draws.begin());
    distance = std::max(distance, std::abs(below / count - step.probability));
  }
  CHECK(distance * std::sqrt(count) < 2.5);
}

void check_gradients(Distribution& f, const std::vector<Step>& steps) {
  for (const double level : {0.2, 0.5, 0.8}) {
    const double y = std::ranges::lower_bound(steps, level, {}, &Step::probability)->y;
    // A difference is of no use close to where a density may be infinite.
    if (!f.is_discrete() && std::min(y - steps.front().y, steps.back().y - y) < 0.005) continue;
    f.check_gradient(Form::Density, y);
    if (!f.has_cdf) continue;
    f.check_gradient(Form::Cdf, y);
    f.check_gradient(Form::Ccdf, y);
  }
}

/// The annotations of a density against what it computes.
void check_stated_facts(Distribution& f, const audit::Distribution& facts) {
  const auto has_density = [&](double y) { return std::isfinite(f.log(Form::Density, y)); };
  const auto point = [&](char letter) { return letter >= 'a' ? f.argument(letter - 'a') : letter - '0'; };
  for (const auto& [end, side] : {std::pair(facts.lower, -1.0), std::pair(facts.upper, 1.0)}) {
    CAPTURE(side);
    CHECK(has_density(end == '-' ? side * 50 : point(end) - side * 1e-6));
    if (end != '-') CHECK(!has_density(point(end) + side * 1e-6));
  }
  if (facts.centre != '-') {
    const double centre = point(facts.centre);
    CHECK(f.log(Form::Density, centre - 0.7) == doctest::Approx(f.log(Form::Density, centre + 0.7)));
  }
  const bool has_moving_end = facts.lower >= 'a';
  for (std::size_t i = 0; i < facts.arguments.size(); ++i) {
    CAPTURE(i);
    const double usual = std::exchange(f.argument(i), -0.5);
    if (facts.arguments[i] != 'r' || !has_moving_end)
      CHECK(has_density(f.inside) == (facts.arguments[i] == 'r'));
    f.argument(i) = 1.5;
    if (!has_moving_end) CHECK(has_density(f.inside) == (facts.arguments[i] != 'u'));
    f.argument(i) = usual;
  }
}

TEST_CASE("each density states its support") {
  for (const auto& [density, annotations] : library_signatures()) {
    if (!density.name.ends_with("_lpdf")) continue;
    CAPTURE(density.name);
    REQUIRE(!annotations.support.empty());
    CHECK((stated_facts(density) == nullptr) == (annotations.support[0] == "none"));
  }
}

TEST_CASE("each density has mass 1 and agrees with its distribution functions, draws and gradient") {
  int count = 0;
  for (const auto& overload : library_signatures()) {
    const ast::Function& density = overload.signature;
    if (!density.name.ends_with("_lpdf") && !density.name.ends_with("_lpmf")) continue;
    if (!std::ranges::all_of(density.parameters, &Type::is_scalar, &ast::Parameter::type)) continue;
    // Its mass is not 1, so it is tested by its values.
    if (overload.annotations.support == std::vector<std::string>{"none"}) continue;
    CAPTURE(density.name);
    ++count;
    Distribution f(density);
    Random random(1, 0);
    for (const double small_share : {0.05, 0.5, 0.8}) {
      f.choose_arguments(random, small_share);
      CAPTURE(f.arguments());
      const std::vector<Step> steps = f.is_discrete() ? sum_masses(f) : integrate_density(f);
      check_distribution_functions(f, steps);
      REQUIRE(steps.back().probability > 0.8);
      check_gradients(f, steps);
      if (const audit::Distribution* facts = stated_facts(density)) check_stated_facts(f, *facts);
      if (f.has_rng) check_draws(f, steps, random);
    }
  }
  CHECK(count >= 41);
}

}  // namespace
}  // namespace jrjc::testing

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <regex>

#include "compiler/check/check.h"
#include "runtime/data/data_set.h"
#include "tests/compiler/optimize/rows.h"

namespace jrjc::testing {
namespace {

struct Evaluation {
  double density = 0;
  std::vector<double> gradient;
};

Evaluation evaluate(const std::string& statements, const RowTable& table, std::vector<double> point,
                    bool collapse) {
  ModelOptions options = gradient_only();
  options.collapse = collapse;
  const auto model = evaluator_of(program_over_rows(statements), options, table.json());
  while (point.size() < model->dimension()) point.push_back(std::sin(static_cast<double>(point.size())));
  Evaluation result{.gradient = std::vector<double>(point.size())};
  result.density = model->log_density_gradient(point, result.gradient);
  return result;
}

TEST_CASE("likelihoods with sufficient statistics lose their rows and keep their value") {
  const RowTable table(2000);
  for (const std::string statements : {
           "y ~ normal(a + b * x, s);",
           "y ~ normal(a + b * x, w);",
           "for (n in 1:N) y[n] ~ normal(u[g[n]] + b * x[n], s);",
           "for (n in 1:N) target += w[n] * normal_lpdf(y[n] | a + u[g[n]] * x[n], exp(u[g[n]]));",
           "y ~ normal(a + b * x, s * w);",
           "for (n in 1:N) y[n] ~ normal(u[g[n]], s / sqrt(w[n]));",
           "y ~ normal(a, exp(u[g]) .* w);",
           "w ~ lognormal(a, sqrt(s * abs(x)));",
           "c ~ poisson(s * w);",
           "c ~ poisson_log(a + log(w) + b);",
           "w ~ lognormal(a + b * x, s);",
           "c ~ poisson_log(u[g]);",
           "w ~ gamma(s, exp(u[g]));",
           "z ~ bernoulli_logit(a + u[g]);",
           "c ~ neg_binomial_2_log(a, s);",
           "for (n in 1:N) c[n] ~ binomial_logit(20 + z[n], u[g[n]]);",
       }) {
    CAPTURE(statements);
    CHECK(runs_of(gradient_code(statements, table), "load") < 300);
    const Evaluation found = evaluate(statements, table, {}, true);
    const Evaluation expected = evaluate(statements, table, {}, false);
    const double tolerance = 1e-12 * std::abs(expected.density);
    CHECK(std::abs(found.density - expected.density) <= tolerance);
    for (std::size_t i = 0; i < expected.gradient.size(); ++i)
      CHECK(std::abs(found.gradient[i] - expected.gradient[i]) <= tolerance);
  }
}

TEST_CASE("groups keep only the rows whose curvature depends on the group") {
  constexpr std::size_t groups = 40;
  const RowTable table(2000, groups);
  // With the rows that each group needs.
  for (const auto& [statements, rows] : std::vector<std::pair<std::string, std::size_t>>{
           {"y ~ normal(u[g] + a * w + b * x, s);", 1},
           {"vector[J] v = a + s * u; for (n in 1:N) target += w[n] * normal_lpdf(y[n] | v[g[n]] + b * x[n], "
            "2);",
            1},
           {"y ~ normal(a + b * w + u[g] .* x, s);", 2},
           // A condition on the group divides the groups into strata.
           {"for (n in 1:N) y[n] ~ normal(u[g[n]] + (g[n] > 9 ? a : b) * x[n], s);", 1},
           {"for (n in 1:N) { real m = u[g[n]]; if (g[n] > 9) m += sin(a) * x[n]; y[n] ~ normal(m, s); }", 1},
           {"for (n in 1:N) { vector[2] m = [0, 0]'; m[1 + g[n] % 2] += a * x[n]; y[n] ~ normal(u[g[n]] + "
            "m[1], s); }",
            1},
           {"for (n in 1:N) if (g[n] > 9) y[n] ~ normal(u[g[n]], s); else target += -square(a);", 1},
           {"y ~ normal(a + b * x, exp(u[g]));", 3},
           // Each group is two, by z.
           {"for (n in 1:N) y[n] ~ normal(u[g[n]] + a * w[n] + b * x[n], z[n] ? s : 2);", 2},
           {"for (n in 1:N) target += w[n] * normal_lpdf(y[n] | u[g[n]] + b * x[n], exp(a * z[n]));", 2},
           {"for (n in 1:N) y[n] ~ normal(a * w[n] + u[g[n]] * x[n], z[n] ? s : 2);", 4},
           {"vector[N] m = u[g] + b * x; for (n in 1:N) if (z[n]) w[n] ~ lognormal(m[n], s); else target += "
            "-a;",
            2},
           {"for (n in 1:N) target += -g[n] * square(y[n] - u[g[n]]);", 2},
       }) {
    CAPTURE(statements);
    const std::string code = gradient_code(statements, table);
    const std::regex size(R"(@collapsed\.\d+ (\d+))");
    std::size_t longest = 0;
    for (std::sregex_iterator match(code.begin(), code.end(), size); match != std::sregex_iterator(); ++match)
      longest = std::max<std::size_t>(longest, std::stoul((*match)[1]));
    CHECK(longest == rows * groups);
    check_against_unoptimised(statements, table);
  }
}

TEST_CASE("costly terms of a count alone are computed once for each of its values") {
  const RowTable table(2000);
  for (const std::string statements : {
           "c ~ neg_binomial_2_log(a + b * x, s);",
           "for (n in 1:N) if (z[n]) c[n] ~ neg_binomial_2_log(a + b * x[n], s); else y[n] ~ normal(a, s);",
           "for (n in 1:N) { real t = 0; if (c[n] > 3) t = log1p(s * c[n]);"
           "  target += -t; target += log1p_exp(a * x[n]); }",
       }) {
    CAPTURE(statements);
    CHECK(gradient_code(statements, table).find("@collapsed") != std::string::npos);
    const Evaluation found = evaluate(statements, table, {}, true);
    const Evaluation expected = evaluate(statements, table, {}, false);
    const double tolerance = 1e-12 * std::abs(expected.density);
    CHECK(std::abs(found.density - expected.density) <= tolerance);
    for (std::size_t i = 0; i < expected.gradient.size(); ++i)
      CHECK(std::abs(found.gradient[i] - expected.gradient[i]) <= tolerance);
  }
  // The count shares its term with a covariate here, and is chosen by one there.
  for (const std::string statements :
       {"c ~ neg_binomial_2_log(a, exp(b * x));",
        "for (n in 1:N) if (x[n] > a) c[n] ~ neg_binomial_2_log(b * x[n], s);"})
    CHECK(gradient_code(statements, table).find("@collapsed") == std::string::npos);
}

TEST_CASE("a family's Gaussian likelihood collapses for all its members at once") {
  const RowTable table(2000);
  const auto check = [&](const std::string& last_column, const std::string& statements, bool collapses) {
    CAPTURE(statements);
    const std::string program =
        "data { int N, K; vector[N] x, y, w; array[K] int active; }"
        "transformed data { matrix[N, 4] X = [x', w', sin(x)', " +
        last_column +
        "']'; array[4] vector[N] V; for (j in 1:4) V[j] = X[:, j]; }"
        "parameters { vector[K] b; real<lower=0> s; } model {" +
        statements + "}";
    ModelOptions options = gradient_only();
    options.member_variables = {"K", "active"};
    DataSet data;
    data.add_json_text(table.json(), "rows.json");
    const std::string code = emit_model(*check_source({"rows.stan", program}), data, options, CodeForm::Ir);
    CHECK((code.find("@collapsed") != std::string::npos) == collapses);
    const auto fast = evaluator_of(program, options, table.json());
    options.collapse = false;
    const auto plain = evaluator_of(program, options, table.json());
    for (const std::vector<std::int64_t>& active : {std::vector<std::int64_t>{}, {3}, {1, 2, 3}}) {
      const Member member{{"K", {std::ssize(active)}}, {"active", active}};
      REQUIRE((fast->select(member) && plain->select(member)));
      std::vector<double> point{0.3, -0.2, 0.5, 0.1};
      point.resize(plain->dimension());
      std::vector<double> found(point.size());
      std::vector<double> expected(point.size());
      CHECK(fast->log_density_gradient(point, found) ==
            doctest::Approx(plain->log_density_gradient(point, expected)).epsilon(1e-12));
      for (std::size_t i = 0; i < point.size(); ++i)
        CHECK(found[i] == doctest::Approx(expected[i]).epsilon(1e-10));
    }
  };
  const std::string product = "y ~ normal(X[:, active] * b, s);";
  check("cos(x)", product, true);
  check("cos(x)", "y ~ normal_id_glm(X[:, active], 1, b, s);", true);
  check("cos(x)", "for (n in 1:N) y[n] ~ normal(X[n, active] * b, s);", true);
  check("cos(x)",
        "vector[N] m = rep_vector(1, N); for (k in 1:K) m += b[k] * V[active[k]]; y ~ normal(m, s);", true);
  check("cos(x)", "y ~ normal(X[:, active] * b, s * w);", true);
  check("(x * not_a_number())", product, false);
  const std::string lags =
      "{ real m = 0; for (k in 1:K) CONDITION m += b[k] * y[n - k]; y[n] ~ normal(m, s); }";
  check("x", "for (n in 4:N) " + replaced(lags, "CONDITION", ""), true);
  check("x", "for (n in 1:N) " + replaced(lags, "CONDITION", "if (n > k)"), false);
}

TEST_CASE("rows that all differ in what matters are left alone") {
  CHECK(runs_of(gradient_code("y ~ cauchy(a + b * x, s);", RowTable(2000)), "add_log") == 2000);
}

TEST_CASE("a collapsed regression is as accurate as the plain sum where sums of squares would cancel") {
  struct Case {
    double x_offset, intercept, noise;
  };
  for (const Case& given :
       {Case{0, 1e3, 1}, {2000, 0, 1}, {0, 1e9, 1}, {1e8, 0, 1}, {0, 1, 1e-3}, {0, 1, 1e-9}}) {
    CAPTURE(given.x_offset);
    CAPTURE(given.intercept);
    CAPTURE(given.noise);
    RowTable table(3000);
    const auto rows = static_cast<long double>(table.x.size());
    long double squares = 0;
    for (std::size_t row = 0; row < table.x.size(); ++row) {
      const double noise = given.noise * (table.y[row] - 1 - 2 * table.x[row]);
      table.x[row] += given.x_offset;
      table.y[row] = given.intercept + 2 * table.x[row] + noise;
      squares += std::pow((table.y[row] - (given.intercept + 2.0L * table.x[row])) / given.noise, 2);
    }
    const long double log_scale = std::log(given.noise);
    const long double exact =
        -squares / 2 - rows * (log_scale + std::log(2 * std::numbers::pi_v<long double>) / 2) + log_scale;
    const auto error = [&](bool collapse) {
      const std::vector point = {given.intercept, 2.0, std::log(given.noise)};
      return std::abs(evaluate("y ~ normal(a + b * x, s);", table, point, collapse).density - exact);
    };
    CHECK(error(true) <= std::max(4 * error(false), 1e-12L * std::abs(exact)));
  }
}

TEST_CASE("scales, exposures, offsets and weights keep their meaning, however odd one row's is") {
  for (const double odd : {1.0, 0.0, -0.5, 1e-30, 1e30, 45.0}) {
    RowTable table(300);
    table.w[7] = odd;
    table.c[7] = 0;
    for (const std::string statements : {
             "y ~ normal(a + b * x, s * w);",
             "y ~ normal(a, exp(u[g]) ./ w);",
             "y ~ normal(a, -b * w);",
             "y ~ student_t(4, a, sqrt(s * w));",
             "c ~ poisson(s * w);",
             "c ~ poisson_log(u[g] - w);",
             "for (n in 1:N) target += w[n] * normal_lpdf(y[n] | a + b * x[n], s);",
             "for (n in 1:N) target += w[n] * normal_lpdf(y[n] | a, s * abs(x[n]));",
         }) {
      CAPTURE(odd);
      CAPTURE(statements);
      const Evaluation found = evaluate(statements, table, {}, true);
      ModelOptions options = gradient_only();
      options.optimize = false;
      std::vector<double> point(found.gradient.size());
      for (std::size_t i = 0; i < point.size(); ++i) point[i] = std::sin(static_cast<double>(i));
      std::vector<double> gradient(point.size());
      const double expected = evaluator_of(program_over_rows(statements), options, table.json())
                                  ->log_density_gradient(point, gradient);
      REQUIRE(std::isfinite(found.density) == std::isfinite(expected));
      if (!std::isfinite(expected)) continue;
      const double tolerance = 1e-12 * std::abs(expected);
      CHECK(std::abs(found.density - expected) <= tolerance);
      for (std::size_t i = 0; i < point.size(); ++i)
        CHECK(std::abs(found.gradient[i] - gradient[i]) <= tolerance);
    }
  }
}

TEST_CASE("a point that one row rejects is rejected") {
  RowTable table(500);
  std::ranges::fill(table.w, 1.0);
  table.w[321] = 5;
  CHECK(std::isfinite(evaluate("w ~ uniform(0, s);", table, {0, 0, std::log(5.5)}, true).density));
  CHECK(!std::isfinite(evaluate("w ~ uniform(0, s);", table, {0, 0, std::log(4.5)}, true).density));
}

TEST_CASE("a branch rejects an infinite location only if a row takes it") {
  RowTable table(500);
  for (std::size_t row = 0; row < table.z.size(); ++row) table.z[row] = table.g[row] == 1 ? 0 : 1;
  const std::string statements =
      "vector[N] m = exp(u[g]) + x; for (n in 1:N) if (z[n]) y[n] ~ normal(m[n], s); else target += a;";
  const std::string unused =
      "vector[N] m = exp(u[g]) + x; for (n in 1:N) if (z[n]) { real t = normal_lpdf(y[n] | m[n], s); }"
      "else y[n] ~ normal(m[n], s);";
  for (const bool collapse : {true, false}) {
    CHECK(std::isfinite(evaluate(statements, table, {0, 0, 0, 800, 0}, collapse).density));
    CHECK(!std::isfinite(evaluate(statements, table, {0, 0, 0, 0, 800}, collapse).density));
    CHECK(!std::isfinite(evaluate(unused, table, {0, 0, 0, 0, 800}, collapse).density));
  }
}

}  // namespace
}  // namespace jrjc::testing

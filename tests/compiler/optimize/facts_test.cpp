// One fact about the optimised code for each optimisation. That they change no result is tested in ../random.

#include <doctest/doctest.h>

#include <algorithm>
#include <regex>
#include <utility>

#include "tests/compiler/optimize/rows.h"

namespace jrjc::testing {
namespace {

constexpr std::size_t count = 1000;

std::string plain_code(const std::string& statements, std::size_t groups = 7) {
  return gradient_code(statements, RowTable(count, groups), {.collapse = false});
}

bool has(const std::string& code, const std::string& part) { return code.find(part) != std::string::npos; }

/// The elements of all its buffers.
std::size_t elements_of(const std::string& code) {
  const std::regex allocation(R"(allocate (?:#\d+ )?(\d+))");
  std::size_t total = 0;
  for (std::sregex_iterator match(code.begin(), code.end(), allocation); match != std::sregex_iterator();
       ++match)
    total += std::stoul((*match)[1]);
  return total;
}

TEST_CASE("a likelihood and its derivative share one loop, and keep nothing for each row") {
  const std::string code = plain_code("vector[N] mu = a + b * x; y ~ student_t(4, mu, s);", 1);
  CHECK(runs_of(code, "for") == 1);
  CHECK(runs_of(code, "store") < 10);
  CHECK(runs_of(code, "push") == 0);
}

TEST_CASE("a value and its derivative share an exponential, and the logarithms become one product") {
  const std::string code = plain_code("z ~ bernoulli_logit(a + b * x);");
  CHECK(runs_of(code, "exp") <= count + 1);
  CHECK(runs_of(code, "add_log") == count);
  CHECK(runs_of(code, "log") + runs_of(code, "log1p") == 0);
}

TEST_CASE("a matrix is decomposed once for all its users, until it changes") {
  const auto check = [](const std::string& statements, std::size_t decompositions) {
    CAPTURE(statements);
    const std::string body =
        "matrix[2, 2] A = [[s, a], [a, 3 + b]]; target += eigenvalues_sym(A)[1];" + statements;
    CHECK(runs_of(plain_code(body), "native_block") == decompositions);
    check_against_unoptimised(body);
  };
  const std::string second = "target += eigenvectors_sym(A)[1, 2];";
  check(second, 1);
  check("if (a > 0) " + second, 1);
  check("A[1, 1] += 1;" + second, 2);
  check("for (k in 1:20) {" + second + "A[1, 1] += 0.1; }", 21);
}

TEST_CASE("a recurrence passes its last value on in a cell, in both sweeps") {
  for (const std::string step :
       {"e[n] = y[n] - a * e[n - 1];", "e[n] = y[n] - a * e[n - 1] + b * e[n - 2];",
        "e[n] += a * e[n - 1]; e[n] *= b; e[n - 1] += e[n];", "e[n] = a * e[n - 1]; if (z[n]) e[n] += b;"}) {
    CAPTURE(step);
    const std::string body = "vector[N] e = s * x; for (n in 3:N) {" + step + "} e ~ normal(0, 1);";
    check_against_unoptimised(body);
  }
  const std::string code =
      plain_code("vector[N] e = x; for (n in 2:N) e[n] = y[n] - a * e[n - 1]; e ~ normal(0, 1);", 1);
  // Each sweep's loop ends by storing to element 0 of its cell.
  const std::regex carried(R"(  store %\d+, 0, %\d+\n  \})");
  CHECK(std::distance(std::sregex_iterator(code.begin(), code.end(), carried), {}) == 2);
}

TEST_CASE("work on data alone is done when they are bound") {
  const std::string code = plain_code("c ~ poisson_log(a + b * log(w));");
  CHECK(runs_of(code, "log") + runs_of(code, "add_log") + runs_of(code, "native_scalar") == 0);
}

TEST_CASE("what is the same in every iteration leaves the loop") {
  const std::string code = plain_code("for (n in 1:N) y[n] ~ normal(a * x[n], sqrt(s + exp(b)));");
  CHECK(runs_of(code, "exp") == 2);
  CHECK(runs_of(code, "divide") < 10);
  CHECK(runs_of(code, "check") < 10);
}

TEST_CASE("a function of a group's parameter is computed once for the group") {
  CHECK(runs_of(plain_code("for (n in 1:N) target += exp(u[g[n]]) * x[n];", 500), "exp") <= 501);
}

TEST_CASE("a loop over rows compiles to what its vectorised spelling does") {
  const std::string looped = plain_code("for (n in 1:N) z[n] ~ bernoulli_logit(u[g[n]] + b * x[n]);", 500);
  const std::string vectorised = plain_code("z ~ bernoulli_logit(u[g] + b * x);", 500);
  for (const char* operation : {"load", "store", "accumulate", "exp", "check"})
    CHECK(runs_of(looped, operation) == runs_of(vectorised, operation));
}

TEST_CASE("rows with few groups are sorted into runs") {
  CHECK(has(plain_code("z ~ bernoulli_logit(u[g] + b * x);"), "run_lengths"));
}

TEST_CASE("rows that take different costly branches are sorted apart") {
  CHECK(
      has(plain_code("for (n in 1:N) target += z[n] ? log1p_exp(a * x[n]) : sin(b * x[n]);"), "run_lengths"));
}

TEST_CASE("rows that come sorted by many groups are spread apart") {
  RowTable table(count, 400);
  const std::string statements = "z ~ bernoulli_logit(u[g] + b * x);";
  CHECK(!has(gradient_code(statements, table), "@sorted"));
  std::ranges::sort(table.g);
  CHECK(has(gradient_code(statements, table), "@sorted"));
  check_against_unoptimised(statements, table);
}

TEST_CASE("the rows of small groups are bundled") {
  for (const std::string statements :
       {"z ~ bernoulli_logit(u[g] + b * x);", "z ~ bernoulli_logit(u[g] .* x + reverse(u)[g]);",
        "for (n in 1:N) y[n] ~ student_t(3, u[g[n]] + u[2 + z[n]] * x[n], s);",
        "for (n in 1:N) target += z[n] ? log1p_exp(u[g[n]] * x[n]) : sin(u[g[n]] + x[n]);"}) {
    // The second is cut into several runs of each depth.
    for (const RowTable& table : {RowTable(2000, 40), RowTable(9001, 300)}) {
      CAPTURE(statements);
      CAPTURE(table.groups);
      CHECK(has(gradient_code(statements, table), "run_depths"));
      check_against_unoptimised(statements, table);
    }
  }
}

TEST_CASE("rows whose inner loops have a few lengths get code for each") {
  const RowTable table(1500, 6);
  const std::string stages = "vector[J] p; for (k in 1:g[n]) p[k] = ";
  for (const std::string& body :
       {stages + "sin(u[k] * x[n]); target += p[g[n]];",
        stages + "sin(u[k] * x[n] + u[1 + c[n] % 4]); target += p[g[n]] + z[n] * a;"}) {
    const std::string statements = "for (n in 1:N) { " + body + " }";
    CAPTURE(statements);
    check_against_unoptimised(statements, table);
  }
  // Only the last stage is used.
  const std::string code =
      gradient_code("for (n in 1:N) { " + stages + "sin(u[k] * x[n]); target += p[g[n]]; }", table);
  CHECK(runs_of(code, "sin") == 1500);
}

TEST_CASE("a recurrence's zero adjoint hides an infinite partial") {
  const std::string program = R"(
    parameters { real a; }
    model {
      vector[50] e;
      e[1] = a;
      for (n in 2:50) e[n] = n > 40 ? exp(1000 + square(e[n - 1])) : sin(e[n - 1]);
      target += e[40];
    })";
  double value = 0.7;
  double slope = 1;
  for (int n = 2; n <= 40; ++n) slope *= std::cos(std::exchange(value, std::sin(value)));
  std::vector<double> gradient(1);
  evaluator_of(program, {})->log_density_gradient(std::vector{0.7}, gradient);
  CHECK(gradient[0] == doctest::Approx(slope).epsilon(1e-12));
}

TEST_CASE("a normal likelihood adds up its squares once, and multiplies by its scale once in each row") {
  const std::string code = plain_code("y ~ normal(a + b * x, s);", 1);
  // The slope, the scale, the square, and the slope's derivative.
  CHECK(runs_of(code, "multiply") / count == 4);
  CHECK(runs_of(code, "divide") == 0);
}

TEST_CASE("a prior and a likelihood of the same elements share a loop, which sets their gradient") {
  const std::string code = plain_code("u ~ normal(0, 2); y ~ normal(u, s);", count);
  CHECK(runs_of(code, "for") == 1);
  CHECK(runs_of(code, "fill") == 0);
}

TEST_CASE("the logarithms of a probability come from its log odds") {
  const std::string statements = "for (n in 1:N) c[n] ~ binomial(50, inv_logit(a + b * x[n]));";
  const std::string code = plain_code(statements);
  CHECK(runs_of(code, "log") + runs_of(code, "log1p") + runs_of(code, "add_log") == count);
  check_against_unoptimised(statements);
}

TEST_CASE("the logarithm of a rate is not taken where its mean is an exponential") {
  const std::string statements = "w ~ gamma(s, s ./ exp(a + b * x));";
  const std::string code = plain_code(statements);
  CHECK(runs_of(code, "log") + runs_of(code, "add_log") < 10);
  check_against_unoptimised(statements);
}

TEST_CASE("reading one element does not keep a vector from being fused away") {
  const std::string statements = "vector[N] m = a + b * x; y ~ normal(m, s); m[3] ~ normal(0, 1);";
  CHECK(elements_of(plain_code(statements)) < 20);
  check_against_unoptimised(statements);
}

TEST_CASE("a loop of at most one iteration is a branch") {
  CHECK(runs_of(plain_code("for (n in 1:N) for (k in 1:z[n]) target += k * a * x[n];", 1), "for") == 1);
}

TEST_CASE("a product that is assigned is not copied, unless it is used again") {
  const std::string product = "matrix[N, 9] m = rep_matrix(x, 9) * rep_matrix(a, 9, 9);";
  // The left factor, the product and its adjoint.
  CHECK(elements_of(plain_code(product + "target += sin(m[g[1], 2]);")) < 4 * 9 * count);
  CHECK(elements_of(plain_code(product + "matrix[N, 9] k = m; k[c[1] + 1, 2] = b;"
                                         "target += k[g[1], 2] * m[g[1], 2];")) > 4 * 9 * count);
}

TEST_CASE("a factor that is assigned may then be overwritten, though its adjoint needs it") {
  const std::string factor =
      "matrix[J, J] L = cholesky_decompose(add_diag(u * u', s)); matrix[J, J] m = mdivide_left_tri_low(L, u "
      "* u');";
  check_against_unoptimised(factor + "L[2, 1] = b; L[g[1], g[2]] *= a; m[g[3]] = u'; target += sin(L .* m);");
  check_against_unoptimised(factor +
                            "for (n in 1:20) { L[g[n], 1] += a * m[1, g[n]]; m[1] *= b; } target += sin(L);");
  check_against_unoptimised("for (n in 1:20) {" + factor + "L[:, g[n]] = u; m = m * L; target += sin(m); }");
}

TEST_CASE("a while loop that counts needs no tape, and others keep their meaning") {
  const auto rows = [](const std::string& loop) {
    return "for (n in 1:N) { int k = z[n]; real t = a; " + loop + " target += sin(t * x[n] + k); }";
  };
  for (const std::string loop : {"while (k <= g[n]) { t += sin(b * k); k += 1; }",
                                 "while (k < g[n] - 3) { k = k + 1; t += sin(b * k); }"}) {
    CAPTURE(loop);
    CHECK(!has(plain_code(rows(loop)), "repeat"));
    check_against_unoptimised(rows(loop));
  }
  for (const std::string loop :
       {"while (k <= g[n]) { t *= b; k += 2; }", "while (k <= g[n]) { k += 1; t *= b; k += z[n]; }",
        "while (k <= g[n]) { k += 1; if (k == 3) break; t *= b; }",
        "while (k <= g[n]) { k += 1; if (k == 3) continue; t *= b; }",
        "while (k <= g[n]) { for (j in 1:g[n]) k += 1; t *= b; }",
        "int m = g[n]; while (k < m) { k += 1; m -= 1; t *= b; }"}) {
    CAPTURE(loop);
    check_against_unoptimised(rows(loop));
  }
}

TEST_CASE("a container of which each iteration uses its own row shrinks to that row") {
  const std::string rows = "for (n in 1:N) { for (j in 1:g[n]) p[n, j] = exp(u[j] * x[n]); target += log1p(";
  for (const std::string declaration : {"matrix[N, J] p;", "array[N, J] real p;"}) {
    CAPTURE(declaration);
    CHECK(!has(plain_code(declaration + rows + "p[n, g[n]]); }"), " 7000\n"));
    check_against_unoptimised(declaration + rows + "p[n, g[n]] * a); }");
    check_against_unoptimised(declaration + rows + "p[max(n - 1, 1), 1] * a); }");
    check_against_unoptimised(declaration + rows + "p[n, 1]); } target += p[2, 1] * a;");
  }
}

TEST_CASE("a small scratch vector needs no memory") {
  const std::string code = plain_code(R"(for (n in 1:N) {
    vector[2] parts = [normal_lpdf(y[n] | a, s), normal_lpdf(y[n] | b, s)]';
    target += log_sum_exp(parts);
  })");
  CHECK(runs_of(code, "allocate") < 10);
}

TEST_CASE("a matrix that is read as a vector is not copied") {
  const std::string code =
      plain_code("matrix[N, 10] m = rep_matrix(a, N, 10); target += sin(to_vector(m));", 1);
  CHECK(runs_of(code, "store") < 10);
}

TEST_CASE("a container that is assigned in parts is not first filled with NaN") {
  const std::string start = "vector[N] h; h[1] = a; for (n in 2:N) h[n] = b * ";
  CHECK(!has(plain_code(start + "x[n]; target += h[N - 1] * prod(h);"), "nan"));
  CHECK(has(plain_code("vector[N] h; for (n in 2:N) h[n] = b * x[n]; target += prod(h);"), "nan"));
}

TEST_CASE("the code does not grow with the rows") {
  const auto lines = [](std::size_t rows) {
    return std::ranges::count(gradient_code("y ~ student_t(4, a + b * x, s);", RowTable(rows)), '\n');
  };
  CHECK(lines(20000) == lines(200));
}

#ifdef __x86_64__
TEST_CASE("a likelihood uses packed arithmetic") {
  CHECK(has(
      gradient_code("y ~ normal(a + b * x, s);", RowTable(count), {.collapse = false}, CodeForm::Assembly),
      "mulpd"));
}
#endif

}  // namespace
}  // namespace jrjc::testing

#include <doctest/doctest.h>

#include "tests/compiler/optimize/rows.h"

namespace jrjc::testing {
namespace {

/// `p` lists the rows where z is 1, and `q` the others, backwards.
std::string program_over_subsets(const std::string& statements) {
  return "data { int N, J; vector[N] x, y, w; array[N] int g, z, c; }\n"
         "transformed data { array[sum(z)] int p; array[N - sum(z)] int q; int k = 0;\n"
         "  for (n in 1:N) if (z[n]) { k += 1; p[k] = n; } else q[N - sum(z) + 1 - (n - k)] = n; }\n"
         "parameters { real a, b; real<lower=0> s; vector[J] u; vector[N] v; }\n"
         "model {" +
         statements + "}\n";
}

bool has_subsets(const std::string& program, const RowTable& table) {
  const std::string code = code_of(program, table.json(), {.collapse = false});
  return code.find("@subset") != std::string::npos;
}

TEST_CASE("censored rows compute their own means") {
  const RowTable table(300);
  for (const std::string statements : {
           "vector[N] m = a + b * x; y[p] ~ normal(m[p], s); target += normal_lccdf(y[q] | m[q], s);",
           "vector[N] m = exp(u[g] + b * x); w[p] ~ weibull(s, m[p]); target += weibull_lccdf(w[q] | s, "
           "m[q]);",
           "vector[N] m = v + b * reverse(x); y[q] ~ student_t(3, m[q], s);",
       }) {
    CAPTURE(statements);
    CHECK(has_subsets(program_over_subsets(statements), table));
    check_against_unoptimised(program_over_subsets(statements), table.json());
  }
}

TEST_CASE("the uncensored rows of a regression collapse") {
  const RowTable table(2000);
  const std::string program = program_over_subsets("vector[N] m = a + b * x; y[p] ~ normal(m[p], s);");
  CHECK(code_of(program, table.json()).find("@collapsed") != std::string::npos);
  check_against_unoptimised(program, table.json());
}

TEST_CASE("a matrix of means that the rows index is computed only where they do") {
  const RowTable table(300, 20);
  for (const std::string element : {"u[i]", "u[j] * x[i] + b * w[i + j]", "a * i + sin(v[j])"}) {
    const std::string program =
        program_over_subsets("matrix[J, J] m; for (j in 1:J) for (i in 1:J) m[i, j] = " + element +
                             "; for (n in 1:N) y[n] ~ logistic(m[g[n], 1 + c[n]], s);");
    CAPTURE(element);
    check_against_unoptimised(program, table.json());
  }
  const std::string program = program_over_subsets(
      "matrix[J, J] m = rep_matrix(u', J); for (n in 1:N) y[n] ~ normal(m[1 + c[n], g[n]], s);");
  CHECK(code_of(program, table.json()).find("allocate 400") == std::string::npos);
  check_against_unoptimised(program, table.json());
}

TEST_CASE("a subset has the values that the whole had when it was made") {
  const RowTable table(300);
  for (const std::string statements : {
           "vector[N] t = v; vector[N] m = t + b * x; t[p] = x[p]; y[p] ~ normal(m[p], s); y ~ normal(t, s);",
           "vector[N] m = a + b * x; m[3] = s; y[p] ~ normal(m[p], s); y[q] ~ logistic(m[q], s);",
           "vector[N] m = v; for (n in 1:N %/% 2) m[n] = a * x[n]; y[q] ~ normal(m[q], s);",
           "vector[N] m = v; for (n in 1:N) m[n] = a * m[max(n - 1, 1)] + x[n]; y[p] ~ normal(m[p], s);",
           "vector[N] m = a + b * x; y[p] ~ normal(m[p], s); y ~ logistic(m, s);",
           "vector[N] m = a + b * x; vector[N] t = sin(m[g]) + w; y[p] ~ normal(t[p], s);",
       }) {
    CAPTURE(statements);
    check_against_unoptimised(program_over_subsets(statements), table.json());
  }
}

}  // namespace
}  // namespace jrjc::testing

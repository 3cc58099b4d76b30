// Loops that run in strips, at sizes of one strip and of several, each with a last vector that is partly
// idle.

#include <doctest/doctest.h>

#include "tests/compiler/optimize/rows.h"

namespace jrjc::testing {
namespace {

TEST_CASE("strips give what one iteration at a time does") {
  // Each uses its row's number, which keeps the rows from being collapsed or sorted.
  for (const std::string body : {
           "target += log1p_exp(m) * sin(m) - cos(exp(m)) + expm1(u[g[n]]);",
           "if (m > 0.2) target += log(m) * exp(a); else if (z[n]) target += exp(b * m); else target += m;",
           "real t = m; if (c[n] > 5) { t = exp(t); if (t > 1) t *= log1p(t); } target += sin(t) * m;",
           "for (k in 1:c[n]) target += exp(-k * square(m));",
           "real t = m; for (k in 1:c[n]) t = sin(t) + b; target += t;",
           "real t = m; for (k in 1:10) { if (t < 0) t = exp(t); t -= 0.3 * cos(t + k * b); } target += t;",
           ("vector[11] v; for (k in 1:11) v[k] = k * m * u[1 + k % J]; target += log_softmax(v)[1 + c[n] % "
            "11];"),
           "vector[J] v = exp(m * u); if (a > b) target += log(v[g[n]] + s); else target += sum(v);",
           "target += lgamma(exp(2 * m) + c[n]) - lbeta(s + w[n], exp(3 * m));",
       }) {
    for (const std::size_t rows : {13, 699}) {
      CAPTURE(body);
      CAPTURE(rows);
      check_against_unoptimised("for (n in 1:N) { real m = a * x[n] + b * y[n] + 1e-3 * n;" + body + "}",
                                RowTable(rows));
    }
  }
}

TEST_CASE("strips take loops whose length is known only when they run") {
  check_against_unoptimised(
      "for (j in 1:60) for (n in 1:(j * j) %/% 9) target += log1p_exp(a * x[n] + j * b);", RowTable(400));
}

TEST_CASE("a wide matrix is read in panels") {
  // The larger one is shared among threads too.
  for (const std::size_t rows : {131, 20'011}) {
    CAPTURE(rows);
    const RowTable table(rows);
    const std::string program = R"(
      data { int N; vector[N] x; array[N] int z; }
      transformed data { matrix[N, 31] X; for (k in 1:31) X[:, k] = cos(k * x); }
      parameters { vector[30] b; }
      model { z ~ bernoulli_logit(X[:, 2:31] * b); })";
    CHECK(code_of(program, table.json()).find("@tiled") != std::string::npos);
    check_against_unoptimised(program, table.json());
  }
}

}  // namespace
}  // namespace jrjc::testing

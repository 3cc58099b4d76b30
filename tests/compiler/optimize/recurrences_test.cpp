// Values that pass from one iteration to the next through branches.

#include <doctest/doctest.h>

#include "tests/compiler/optimize/rows.h"

namespace jrjc::testing {
namespace {

TEST_CASE("an element that an iteration may or may not write reaches the next") {
  for (const std::string body : {
           "if (n < N && z[n]) v[n + 1] = sin(v[n] * a); target += b * v[n];",
           ("if (n < N) { if (z[n]) v[n + 1] += a * v[n]; else if (c[n] > 2) v[n + 1] = b; } target += "
            "sin(v[n]);"),
           "real t = b; if (n > 1) t = v[n - 1]; v[n] += a * sin(t); if (z[n]) v[n] *= b; target += v[n];",
           "if (n > 1 && z[n]) v[n - 1] *= a; if (n > 1) v[n] += sin(v[n - 1]); target += v[n] * b;",
           "if (n < N - 1) { v[n + 2] += a * sin(v[n]); if (z[n]) v[n + 1] -= b * v[n]; } target += v[n];",
       }) {
    CAPTURE(body);
    check_against_unoptimised("vector[N] v = s * x; for (n in 1:N) {" + body + "} target += sum(cos(v));");
  }
}

TEST_CASE("a loop over the lags that each row has becomes branches") {
  const std::string program = R"(
    data { int N; vector[N] y; array[N] int c; }
    transformed data { array[N] int lags; for (n in 1:N) lags[n] = min(min(n, c[n] % 4), N - n); }
    parameters { vector[3] ma; }
    model {
      matrix[N, 3] past = rep_matrix(0, N, 3);
      vector[N] error;
      for (n in 1:N) {
        error[n] = y[n] - 0.2 * past[n] * ma;
        for (i in 1:lags[n]) past[n + 1, i] = error[n + 1 - i];
      }
      error ~ std_normal();
    })";
  const std::string json = RowTable(50).json();
  const std::string code = code_of(program, json);
  const std::string gradient = code.substr(code.find("function density.gradient"));
  CHECK(gradient.substr(0, gradient.find("\n}")).find("= for %") == std::string::npos);
  check_against_unoptimised(program, json);
}

}  // namespace
}  // namespace jrjc::testing

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/compiler/optimize/rows.h"

namespace jrjc::testing {
namespace {

TEST_CASE("a small system has its sensitivity equations compiled, whichever inputs vary") {
  for (const char* call : {"ode_rk45_tol(rates, start, 0, times, 1e-11, 1e-11, 9999, k, 0.5)",
                           "ode_ckrk_tol(rates, [1, 2, 3]', 0, times, 1e-11, 1e-11, 9999, k, k[1])",
                           "ode_bdf_tol(rates, start, k[1] - 1, times, 1e-11, 1e-11, 9999, [1, 2]', 0.5)",
                           "ode_adams_tol(rates, start, 0, times, 1e-11, 1e-11, 9999, k, 0.5)"}) {
    CAPTURE(call);
    const std::string program = fmt::format(R"(
      functions {{
        vector rates(real t, vector y, vector k, real c) {{
          return [-k[1] * y[1] * y[2], c * y[1] - sin(y[3]), y[2] > -9 ? k[2] * y[2] - t : 0]';
        }}
      }}
      transformed data {{ array[2] real times = {{0.5, 1.5}}; }}
      parameters {{ vector[3] start; vector[2] k; }}
      model {{ for (y in {}) target += dot_product(y, [1, 2, 3]'); }})",
                                            call);
    CHECK(code_of(program, "{}").find(".coupled.") != std::string::npos);
    check_against_unoptimised(program, "{}", 1e-9);
  }
}

}  // namespace
}  // namespace jrjc::testing

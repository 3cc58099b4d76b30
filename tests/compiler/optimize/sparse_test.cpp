// Products whose left factor is data with many zeros.

#include <doctest/doctest.h>

#include "tests/compiler/optimize/rows.h"

namespace jrjc::testing {
namespace {

/// `X` has an element in one place of `spacing`, and an empty row and column.
std::string program_with(int spacing, int width, const std::string& statements) {
  return "data { int N; vector[N] x; } transformed data { int K = " + std::to_string(width) +
         "; matrix[N, 67] X = rep_matrix(0, N, 67); for (n in 2:N) for (k in 1:66) if ((n * n + 3 * k) % " +
         std::to_string(spacing) +
         " == 0) X[n, k] = cos(k * x[n]); } parameters { matrix[67, K] B; } model { " + statements + " }";
}

TEST_CASE("a sparse matrix is multiplied by its filled elements alone") {
  const std::string json = RowTable(70).json();
  const std::string statements = "target += sum(sin(X * B));";
  for (const int width : {4, 7, 12, 13, 27}) {
    CAPTURE(width);
    const std::string program = program_with(7, width, statements);
    CHECK(code_of(program, json).find("@sparse_multiply") != std::string::npos);
    check_against_unoptimised(program, json);
  }
  CHECK(code_of(program_with(2, 7, statements), json).find("@sparse_multiply") == std::string::npos);
}

TEST_CASE("a zero of a sparse matrix times infinity is still NaN") {
  const std::string program = program_with(7, 5, R"(
    matrix[67, K] C = B;
    C[67, 2] = positive_infinity();
    matrix[N, K] P = X * C;
    target += is_nan(P[1, 2]) + sum(sin(P[:, 3]));)");
  const std::string json = RowTable(70).json();
  CHECK(code_of(program, json).find("@sparse_multiply") != std::string::npos);
  check_against_unoptimised(program, json);
}

}  // namespace
}  // namespace jrjc::testing

#include "tests/stdlib/native/block_harness.h"

namespace jrjc::native::testing {
namespace {

/// On both sides of every size at which the kernels change method.
constexpr std::int64_t sizes[] = {1, 2, 7, 9, 16, 17, 31, 67, 134, 172};

Block transposed(Block a) {
  Block result{a.columns, a.rows};
  for (std::int64_t i = 0; i < a.rows; ++i) {
    for (std::int64_t j = 0; j < a.columns; ++j) result(j, i) = a(i, j);
  }
  return result;
}

Block operator*(Block a, Block b) {
  Block c{a.rows, b.columns};
  for (std::int64_t i = 0; i < c.rows; ++i) {
    for (std::int64_t j = 0; j < c.columns; ++j) {
      double total = 0;
      for (std::int64_t k = 0; k < a.columns; ++k) total += a(i, k) * b(k, j);
      c(i, j) = total;
    }
  }
  return c;
}

Block diagonal(const Block& values) {
  Block a{values.rows, values.rows, std::vector<double>(values.rows * values.rows)};
  for (std::int64_t i = 0; i < a.rows; ++i) a(i, i) = values.values[i];
  return a;
}

void check_equal(const Block& found, const Block& expected) {
  REQUIRE(found.values.size() == expected.values.size());
  int wrong = 0;
  for (std::size_t i = 0; i < found.values.size(); ++i) {
    wrong += std::abs(found.values[i] - expected.values[i]) < 1e-10 ? 0 : 1;
  }
  CHECK(wrong == 0);
}

Block random_factor(Random& random, std::int64_t n) {
  Block l = random_block(random, n, n);
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t i = 0; i < n; ++i)
      l(i, j) = i < j ? 0 : i == j ? 1 + random.uniform() : l(i, j) / std::sqrt(n);
  }
  return l;
}

Block random_symmetric(Random& random, std::int64_t n) {
  Block a = random_block(random, n, n);
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t i = 0; i < j; ++i) a(i, j) = a(j, i);
  }
  return a;
}

TEST_CASE("products of every shape") {
  Random random(1, 0);
  for (const std::int64_t n : sizes) {
    for (const std::int64_t width : {0, 1, 2, 3, 4, 11, 21}) {
      CAPTURE(n);
      CAPTURE(width);
      Call call("dense_multiply",
                {{n, width}, random_block(random, n, n + 3), random_block(random, n + 3, width)});
      call.forward();
      check_equal(call.blocks[0], call.blocks[1] * call.blocks[2]);
      call.check_adjoint(random, 1, 1);
      if (width > 0) call.check_adjoint(random, 1, 2);
    }
  }
  Call empty("dense_multiply", {{2, 1}, {2, 0}, {0, 1}});
  empty.forward();
  CHECK(empty.blocks[0].values == std::vector{0.0, 0.0});
}

TEST_CASE("triangular and general systems") {
  Random random(2, 0);
  for (const std::int64_t n : sizes) {
    for (const std::int64_t width : {1, 21}) {
      CAPTURE(n);
      CAPTURE(width);
      const Block l = random_factor(random, n);
      const Block x = random_block(random, n, width);
      // Reversing the rows makes the factorisation exchange them.
      Block a = transposed(l * transposed(random_factor(random, n)));
      std::ranges::reverse(a.values);
      for (std::int64_t j = 0; j < n; ++j) std::reverse(&a(0, j), &a(0, j) + n);
      Call calls[] = {{"dense_solve_lower", {{n, width}, l, l * x}},
                      {"dense_solve_lower_transposed", {{n, width}, l, transposed(l) * x}},
                      {"dense_solve", {{n, width}, {n, n + 1}, a, a * x}}};
      for (Call& call : calls) {
        call.forward();
        check_equal(call.blocks[0], x);
        call.check_adjoint(random, 1, call.blocks.size() - 2);
        call.check_adjoint(random, 1, call.blocks.size() - 1);
      }
    }
  }
}

TEST_CASE("Cholesky factors and determinants") {
  Random random(3, 0);
  for (const std::int64_t n : sizes) {
    CAPTURE(n);
    Block l = random_factor(random, n);
    Block a = l * transposed(l);
    Call cholesky("dense_cholesky", {{n, n}, a});
    CHECK(cholesky.forward() == "");
    check_equal(cholesky.blocks[0], l);
    cholesky.check_adjoint(random, 1, 1);

    Call determinant("dense_determinant", {{2}, {n, n + 1}, a});
    double expected = 1;
    for (std::int64_t i = 0; i < n; ++i) expected *= l(i, i) * l(i, i);
    if (n > 1) {
      std::swap_ranges(&determinant.blocks[2](0, 0), &determinant.blocks[2](0, 1),
                       &determinant.blocks[2](0, 1));
    }
    determinant.forward();
    CHECK(determinant.blocks[0].values[0] == doctest::Approx(n > 1 ? -expected : expected));
    CHECK(determinant.blocks[0].values[1] == doctest::Approx(std::log(expected)));
    determinant.check_adjoint(random, 1, 2);

    a(n - 1, n - 1) -= 1.001 * l(n - 1, n - 1) * l(n - 1, n - 1);
    CHECK(Call("dense_cholesky", {{n, n}, a}).forward() == "the matrix is not positive definite");
  }
}

TEST_CASE("eigenvalues and singular values") {
  Random random(4, 0);
  for (const std::int64_t n : {1, 2, 5, 20}) {
    CAPTURE(n);
    Call eigen("dense_symmetric_eigen", {{n, n}, {n}, random_symmetric(random, n)});
    eigen.forward();
    check_equal(eigen.blocks[0] * diagonal(eigen.blocks[1]) * transposed(eigen.blocks[0]), eigen.blocks[2]);
    CHECK(std::ranges::is_sorted(eigen.blocks[1].values));
    eigen.check_adjoint(random, 2, 2, random_symmetric(random, n), 1e-6);

    const std::int64_t k = std::min<std::int64_t>(n, 5);
    Call svd("dense_svd", {{n, k}, {k}, {5, k}, random_block(random, n, 5)});
    svd.forward();
    check_equal(svd.blocks[0] * diagonal(svd.blocks[1]) * transposed(svd.blocks[2]), svd.blocks[3]);
    svd.check_adjoint(random, 3, 3);

    Call inverse("dense_pseudoinverse", {{5, n}, svd.blocks[3]});
    inverse.check_adjoint(random, 1, 1);
  }
  const Block deficient = random_block(random, 5, 2) * random_block(random, 2, 4);
  Call inverse("dense_pseudoinverse", {{4, 5}, deficient});
  inverse.forward();
  check_equal(deficient * inverse.blocks[0] * deficient, deficient);
  check_equal(inverse.blocks[0] * deficient * inverse.blocks[0], inverse.blocks[0]);
}

TEST_CASE("sorting keeps ties in order and rejects NaN") {
  Call call("sorting_order", {{4}, {4, 1, {2, -1, 2, 0}}});
  CHECK(call.forward() == "");
  CHECK(call.blocks[0].values == std::vector<double>{2, 4, 1, 3});
  call.blocks[1].values[2] = std::nan("");
  CHECK(call.forward() == "NaN cannot be sorted");
}

}  // namespace
}  // namespace jrjc::native::testing

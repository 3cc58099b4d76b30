// The decomposition of symmetric matrices that are too large for Eigen's solver on the stack.

#include <Eigen/Eigenvalues>
#include <functional>

#include "tests/stdlib/native/block_harness.h"

namespace jrjc::native::testing {
namespace {

using Eigen::MatrixXd;

struct Decomposition {
  MatrixXd matrix, vectors;
  Eigen::VectorXd roots;
};

/// `element` gives the lower triangle.
Decomposition decomposed(std::int64_t n, const std::function<double(int, int)>& element) {
  Block a{n, n};
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) a(i, j) = a(j, i) = element(i, j);
  }
  Call call("dense_symmetric_eigen", {{n, n}, {n}, a});
  REQUIRE(call.forward() == "");
  return {MatrixXd::Map(a.values.data(), n, n), MatrixXd::Map(call.blocks[0].values.data(), n, n),
          Eigen::VectorXd::Map(call.blocks[1].values.data(), n)};
}

TEST_CASE("degenerate, graded and extreme symmetric matrices are decomposed to rounding error") {
  const std::vector<std::function<double(int, int)>> kinds = {
      [](int, int) { return 0.0; },
      [](int, int) { return 1.0; },
      [](int i, int j) { return i == j ? 3.0 - i % 7 : 0; },
      [](int i, int j) { return i == j + 1 ? 1.0 : 0; },
      [](int i, int j) { return i == j       ? std::abs(i - 10.0)
                                : i == j + 1 ? 1
                                             : 0; },
      [](int i, int j) { return i / 5 == j / 5 ? std::sin(i * j) : 0; },
      [](int i, int j) { return 1.0 / (i + j + 1); },
      [](int i, int j) { return std::exp(-0.001 * (i - j) * (i - j)); },
      [](int i, int j) { return std::exp(-5.0 * (i - j) * (i - j)); },
      [](int i, int j) { return std::sin(1 + i * j) * std::pow(1e-5, i + j); },
      [](int i, int j) { return std::sin(1 + i * j) * std::pow(1e3, i + j - 80); },
      [](int i, int j) { return 1e300 * std::sin(i * j); },
      [](int i, int j) { return 1e-300 * std::sin(i * j); },
  };
  for (const std::int64_t n : {17, 20, 30, 43}) {
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      CAPTURE(n);
      CAPTURE(kind);
      const auto [matrix, vectors, roots] = decomposed(n, kinds[kind]);
      const auto largest = [](const MatrixXd& a) { return a.cwiseAbs().maxCoeff<Eigen::PropagateNaN>(); };
      CHECK(largest(vectors.transpose().lazyProduct(vectors) - MatrixXd::Identity(n, n)) < 2e-14);
      CHECK(largest(matrix.lazyProduct(vectors) - vectors * roots.asDiagonal()) <= 2e-14 * largest(roots));
      CHECK(std::ranges::is_sorted(roots));
    }
  }
}

TEST_CASE("eigenvectors nearly always have Eigen's signs") {
  Random random(5, 0);
  int differing = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Decomposition found = decomposed(17 + trial % 14, [&](int, int) { return random.normal(); });
    differing +=
        found.vectors.isApprox(Eigen::SelfAdjointEigenSolver<MatrixXd>(found.matrix).eigenvectors(), 1e-9)
            ? 0
            : 1;
  }
  CHECK(differing <= 4);
}

}  // namespace
}  // namespace jrjc::native::testing

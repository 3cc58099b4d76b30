// Eigenvalue and singular value decompositions. The signs of the vectors depend on the method, so these are
// Eigen's, as Stan's are, or take the same steps.

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include "stdlib/native/blocks.h"
#include "stdlib/native/dense.h"

namespace jrjc::native {
namespace {

using MatrixMap = Eigen::Map<Eigen::MatrixXd>;
using VectorMap = Eigen::Map<Eigen::VectorXd>;
/// Up to this size, a symmetric matrix is decomposed by Eigen, on the stack.
using SmallMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor, 16, 16>;

constexpr const char* not_finite = "the matrix has an element that is not finite";

MatrixMap mapped(const Dense& a) { return {a.data, a.rows, a.columns}; }

/// Divides by gaps between eigenvalues or singular values. A gap within rounding error is a repeated value,
/// whose vectors are any basis of their span, so turning them within it is given no derivative. That is exact
/// for a function that does not depend on the basis, along any path on which the value stays repeated.
class GapDivider {
 public:
  explicit GapDivider(const Operand& spectrum) {
    if (spectrum.rows == 0) return;
    const double largest = VectorMap(spectrum.values, spectrum.rows).cwiseAbs().maxCoeff();
    negligible_ = 16 * static_cast<double>(spectrum.rows) * std::numeric_limits<double>::epsilon() * largest;
  }

  double operator()(double numerator, double gap) const {
    return std::abs(gap) <= negligible_ ? 0 : numerator / gap;
  }

 private:
  double negligible_ = 0;
};

const char* eigen_forward(const BlockCall& call) {
  constexpr const char* diverged = "the eigenvalues did not converge";
  const auto [vectors, roots, a] = operands<3>(call);
  if (a.rows == 0) return nullptr;
  const MatrixMap matrix = mapped(values(a));
  if (std::isnan((matrix * 0).sum())) return not_finite;
  if (a.rows > SmallMatrix::MaxRowsAtCompileTime) {
    const double largest = std::max(matrix.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
    return decompose_symmetric(values(vectors), roots.values, values(a), largest, *call.scratch) ? nullptr
                                                                                                 : diverged;
  }
  const Eigen::SelfAdjointEigenSolver<SmallMatrix> solver(matrix);
  mapped(values(vectors)) = solver.eigenvectors();
  VectorMap(roots.values, a.rows) = solver.eigenvalues();
  return solver.info() == Eigen::Success ? nullptr : diverged;
}

void eigen_reverse(const BlockCall& call) {
  const auto [vectors, roots, a] = operands<3>(call);
  if (!a.adjoints) return;
  const Dense inner = product(*call.scratch, values(vectors).transposed(), adjoints(vectors));
  const GapDivider divide(roots);
  // Only the symmetric part acts on a symmetric matrix. The rest grows as the gaps close, and would swamp it.
  for (Index j = 0; j < a.rows; ++j) {
    inner(j, j) = roots.adjoints[j];
    for (Index i = 0; i < j; ++i) {
      inner(i, j) = divide(0.5 * (inner(i, j) - inner(j, i)), roots.values[j] - roots.values[i]);
      inner(j, i) = inner(i, j);
    }
  }
  multiply_add(adjoints(a), 1, product(*call.scratch, values(vectors), inner), values(vectors).transposed());
}

/// The thin decomposition a = u diag(singular) v'.
const char* decompose(const Dense& u, double* singular, const Dense& v, const Dense& a) try {
  if (u.columns == 0) return nullptr;
  if (!mapped(a).allFinite()) return not_finite;
  const Eigen::JacobiSVD<Eigen::MatrixXd> svd(mapped(a), Eigen::ComputeThinU | Eigen::ComputeThinV);
  mapped(u) = svd.matrixU();
  mapped(v) = svd.matrixV();
  VectorMap(singular, u.columns) = svd.singularValues();
  return nullptr;
} catch (const std::bad_alloc&) {
  return "there is not enough memory to decompose the matrix";
}

const char* svd_forward(const BlockCall& call) {
  const auto [u, singular, v, a] = operands<4>(call);
  return decompose(values(u), singular.values, values(v), values(a));
}

/// Returns side' * its adjoint, and leaves in the adjoint the part outside the span of `side`, over
/// `singular`.
Dense split_adjoint(const Operand& side, const Operand& singular, Scratch& scratch) {
  const GapDivider divide(singular);
  const Dense adjoint = adjoints(side);
  const Dense inside = product(scratch, values(side).transposed(), adjoint);
  multiply_add(adjoint, -1, values(side), inside);
  adjoint.for_each([&](Index i, Index j) { adjoint(i, j) = divide(adjoint(i, j), singular.values[j]); });
  return inside;
}

// Townsend (2016), "Differentiating the singular value decomposition".
void svd_reverse(const BlockCall& call) {
  const auto [u, singular, v, a] = operands<4>(call);
  if (!a.adjoints) return;
  const double* s = singular.values;
  const double* s_adjoint = singular.adjoints;
  const Dense left = split_adjoint(u, singular, *call.scratch);
  const Dense right = split_adjoint(v, singular, *call.scratch);
  const Dense inner = zeros(*call.scratch, u.columns, u.columns);
  const GapDivider divide(singular);
  // Turning both sides together is singular at equal values. Turning them apart is not.
  inner.for_each([&](Index i, Index j) {
    const double left_turn = 0.5 * (left(i, j) - left(j, i));
    const double right_turn = 0.5 * (right(i, j) - right(j, i));
    inner(i, j) =
        i == j ? s_adjoint[i]
               : divide(left_turn + right_turn, s[j] - s[i]) + divide(left_turn - right_turn, s[j] + s[i]);
  });
  multiply_add(adjoints(u), 1, values(u), inner);
  multiply_add(adjoints(a), 1, adjoints(u), values(v).transposed());
  multiply_add(adjoints(a), 1, values(u), adjoints(v).transposed());
}

const char* pseudoinverse_forward(const BlockCall& call) {
  const auto [p, a] = operands<2>(call);
  const Index count = std::min(a.rows, a.columns);
  const Dense u = zeros(*call.scratch, a.rows, count);
  const Dense v = zeros(*call.scratch, a.columns, count);
  double* s = call.scratch->take(count);
  if (const char* failure = decompose(u, s, v, values(a))) return failure;
  const double negligible = std::numeric_limits<double>::epsilon() * static_cast<double>(count);
  v.for_each([&](Index i, Index j) { v(i, j) = s[j] > negligible * s[0] ? v(i, j) / s[j] : 0; });
  set_zero(values(p));
  multiply_add(values(p), 1, v, u.transposed());
  return nullptr;
}

/// Adds (I - a p) p_adjoint' p p' to `total`.
void add_residual_adjoint(const Dense& total, const Dense& a, const Dense& p, const Dense& p_adjoint,
                          Scratch& scratch) {
  const Dense term = product(scratch, p_adjoint.transposed(), product(scratch, p, p.transposed()));
  add(total, term);
  multiply_add(total, -1, a, product(scratch, p, term));
}

// Golub and Pereyra (1973), for a rank that stays the same.
void pseudoinverse_reverse(const BlockCall& call) {
  const auto [p, a] = operands<2>(call);
  if (!a.adjoints) return;
  const Dense turned = values(p).transposed();
  multiply_add(adjoints(a), -1, turned, product(*call.scratch, adjoints(p), turned));
  add_residual_adjoint(adjoints(a), values(a), values(p), adjoints(p), *call.scratch);
  add_residual_adjoint(adjoints(a).transposed(), values(a).transposed(), turned, adjoints(p).transposed(),
                       *call.scratch);
}

}  // namespace

const BlockFunction dense_symmetric_eigen{2, eigen_forward, eigen_reverse};
const BlockFunction dense_svd{3, svd_forward, svd_reverse};
const BlockFunction dense_pseudoinverse{1, pseudoinverse_forward, pseudoinverse_reverse};

}  // namespace jrjc::native

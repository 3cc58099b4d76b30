#include "runtime/latent/sparse_cholesky.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>

#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

using Matrix = Eigen::SparseMatrix<double>;

/// The upper triangle of the identity, with its zeros stored.
Matrix identity_of(const SparsityPattern& pattern) {
  std::vector<double> values;
  pattern.for_each([&](std::size_t row, std::size_t column) { values.push_back(row == column ? 1 : 0); });
  const auto size = static_cast<Eigen::Index>(pattern.size());
  return Eigen::Map<const Matrix>(size, size, std::ssize(values), pattern.starts.data(), pattern.rows.data(),
                                  values.data());
}

}  // namespace

std::vector<std::size_t> fill_reducing_order(const SparsityPattern& pattern) {
  Eigen::AMDOrdering<int>::PermutationType permutation;
  Eigen::AMDOrdering<int>()(identity_of(pattern), permutation);
  return {permutation.indices().begin(), permutation.indices().end()};
}

// A row of L has an entry in each column on the paths from the matrix's entries up the elimination tree.
double cholesky_operations(const SparsityPattern& pattern) {
  const std::size_t size = pattern.size();
  std::vector<std::size_t> parents(size, size);
  std::vector<std::size_t> last_row(size, size);
  std::vector<double> heights(size, 1);
  pattern.for_each([&](std::size_t column, std::size_t row) {
    for (; column < row && last_row[column] != row; column = parents[column]) {
      parents[column] = std::min(parents[column], row);
      last_row[column] = row;
      ++heights[column];
    }
  });
  return dot(heights, heights) / 2;
}

struct SparseCholesky::Solver {
  Matrix matrix;
  Eigen::SimplicialLLT<Matrix, Eigen::Upper, Eigen::NaturalOrdering<int>> cholesky;
};

SparseCholesky::SparseCholesky(const SparsityPattern& pattern, Shears shears)
    : solver_(std::make_unique<Solver>()), shears_(std::move(shears)) {
  solver_->matrix = identity_of(pattern);
  solver_->cholesky.compute(solver_->matrix);
  const Matrix& lower = solver_->cholesky.matrixL().nestedExpression();
  starts_.assign(lower.outerIndexPtr(), lower.outerIndexPtr() + lower.cols() + 1);
  rows_.assign(lower.innerIndexPtr(), lower.innerIndexPtr() + lower.nonZeros());
  pattern.for_each([&](std::size_t column, std::size_t row) {
    const auto found =
        std::lower_bound(rows_.begin() + starts_[column], rows_.begin() + starts_[column + 1], row);
    places_.push_back(static_cast<std::uint32_t>(found - rows_.begin()));
  });
}

SparseCholesky::~SparseCholesky() = default;

bool SparseCholesky::factorise(std::span<const double> entries, Factor& factor) {
  std::ranges::copy(entries, solver_->matrix.valuePtr());
  solver_->cholesky.factorize(solver_->matrix);
  if (solver_->cholesky.info() != Eigen::Success) return false;
  const double* values = solver_->cholesky.matrixL().nestedExpression().valuePtr();
  factor.assign(values, values + rows_.size());
  // A pivot that has lost more of its entry to cancellation has no digits left. This also catches NaN, which
  // the solver takes for positive.
  constexpr double least_share = 1e-13;
  const int* ends = solver_->matrix.outerIndexPtr() + 1;
  for (std::size_t column = 0; column + 1 < starts_.size(); ++column) {
    const double pivot = factor[starts_[column]];
    if (!(pivot * pivot > least_share * entries[static_cast<std::size_t>(ends[column] - 1)])) return false;
  }
  return true;
}

double SparseCholesky::log_determinant(const Factor& factor) const {
  LogProduct product;
  for (std::size_t column = 0; column + 1 < starts_.size(); ++column)
    product.multiply(factor[starts_[column]]);
  return product.value();
}

// Eigen solves only with the factor that its solver holds, and a chain keeps several.

void SparseCholesky::solve_lower(const Factor& factor, std::span<double> vector) const {
  shears_.apply_to_gradient(vector);
  for (std::size_t column = 0; column < vector.size(); ++column) {
    const double solved = vector[column] /= factor[starts_[column]];
    for (std::size_t i = starts_[column] + 1; i < starts_[column + 1]; ++i)
      vector[rows_[i]] -= factor[i] * solved;
  }
}

void SparseCholesky::solve_upper(const Factor& factor, std::span<double> vector) const {
  for (std::size_t column = vector.size(); column-- > 0;) {
    double sum = vector[column];
    for (std::size_t i = starts_[column] + 1; i < starts_[column + 1]; ++i)
      sum -= factor[i] * vector[rows_[i]];
    vector[column] = sum * (1 / factor[starts_[column]]);
  }
  shears_.undo(vector);
}

void SparseCholesky::multiply_upper(const Factor& factor, std::span<double> vector) const {
  shears_.apply(vector);
  for (std::size_t column = 0; column < vector.size(); ++column) {
    double sum = 0;
    for (std::size_t i = starts_[column]; i < starts_[column + 1]; ++i) sum += factor[i] * vector[rows_[i]];
    vector[column] = sum;
  }
}

// L' S = L^-1 gives each column of S from the later ones. The rows of a column of L are all linked to each
// other, so only entries within L's own pattern are needed.
std::vector<double> SparseCholesky::selected_inverse(const Factor& factor) const {
  std::vector<double> inverse(factor.size());
  for (std::size_t column = starts_.size() - 1; column-- > 0;) {
    const std::size_t diagonal = starts_[column];
    const std::size_t end = starts_[column + 1];
    for (std::size_t i = diagonal + 1; i < end; ++i) {
      std::size_t linked = starts_[rows_[i]];
      inverse[i] -= factor[i] * inverse[linked];
      for (std::size_t j = i + 1; j < end; ++j) {
        while (rows_[linked] != rows_[j]) ++linked;
        inverse[i] -= factor[j] * inverse[linked];
        inverse[j] -= factor[i] * inverse[linked];
      }
    }
    const double reciprocal = 1 / factor[diagonal];
    inverse[diagonal] = reciprocal;
    for (std::size_t i = diagonal + 1; i < end; ++i)
      inverse[diagonal] -= factor[i] * (inverse[i] *= reciprocal);
    inverse[diagonal] *= reciprocal;
  }
  std::vector<double> entries(places_.size());
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = inverse[places_[i]];
  return entries;
}

}  // namespace jrjc

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/latent/shears.h"

namespace jrjc {

/// An order of the rows and columns that keeps the Cholesky factor sparse.
std::vector<std::size_t> fill_reducing_order(const SparsityPattern& pattern);
/// The multiplications in a factorisation.
double cholesky_operations(const SparsityPattern& pattern);

/// Factorises matrices of one pattern as L L', in the order in which they are given. If the entries are in
/// coordinates that `shears` lead to, the vectors are still in the plain ones.
class SparseCholesky {
 public:
  /// The entries of an L, column by column.
  using Factor = std::vector<double>;

  explicit SparseCholesky(const SparsityPattern& pattern, Shears shears = {});
  ~SparseCholesky();

  /// Returns false unless the matrix is positive definite beyond rounding.
  bool factorise(std::span<const double> entries, Factor& factor);

  [[nodiscard]] std::size_t factor_size() const { return rows_.size(); }
  /// Of L.
  [[nodiscard]] double log_determinant(const Factor& factor) const;

  // The next three work in place.
  void solve_lower(const Factor& factor, std::span<double> vector) const;
  void solve_upper(const Factor& factor, std::span<double> vector) const;
  void multiply_upper(const Factor& factor, std::span<double> vector) const;

  /// The entries of the sheared matrix's inverse where the pattern has one (Takahashi, Fagan and Chen 1973).
  [[nodiscard]] std::vector<double> selected_inverse(const Factor& factor) const;

 private:
  struct Solver;

  std::unique_ptr<Solver> solver_;
  Shears shears_;
  /// Of L. Each column starts with its diagonal, and its rows rise.
  std::vector<std::uint32_t> starts_, rows_;
  /// Of each of the pattern's entries in L.
  std::vector<std::uint32_t> places_;
};

}  // namespace jrjc

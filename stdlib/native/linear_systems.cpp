// Products, solutions and determinants, with the adjoints of Giles (2008), "Collected matrix derivative
// results for forward and reverse mode algorithmic differentiation".

#include <algorithm>
#include <cmath>
#include <limits>

#include "stdlib/native/blocks.h"
#include "stdlib/native/dense.h"
#include "stdlib/native/packets.h"

namespace jrjc::native {
namespace {

const char* multiply_forward(const BlockCall& call) {
  const auto [c, a, b] = operands<3>(call);
  set_zero(values(c));
  multiply_add(values(c), 1, values(a), values(b));
  return nullptr;
}

void multiply_reverse(const BlockCall& call) {
  const auto [c, a, b] = operands<3>(call);
  if (a.adjoints) multiply_add(adjoints(a), 1, adjoints(c), values(b).transposed());
  if (b.adjoints) multiply_add(adjoints(b), 1, values(a).transposed(), adjoints(c));
}

void solve_lower(const Operand& l, bool is_transposed, const Dense& b) {
  if (b.columns == 1) return solve_lower_vector(values(l), is_transposed, b.data);
  solve_triangular(is_transposed ? values(l).transposed() : values(l),
                   is_transposed ? Triangle::Upper : Triangle::Lower, b);
}

struct SubtractLowerOuterProduct {
  template <Index Lanes>
  [[gnu::always_inline]] static void run(Dense c, const double* a, const double* b) {
    for (Index j = 0; j < c.columns; ++j) {
      double* column = &c(0, j);
      const double weight = b[j];
      Index end = c.rows;
      for (; end - Lanes >= j; end -= Lanes) {
        Packet<Lanes> total;
        Packet<Lanes> piece;
        load(total, column + end - Lanes);
        load(piece, a + end - Lanes);
        total -= piece * weight;
        store(column + end - Lanes, total);
      }
#pragma GCC unroll 8
      for (Index i = j; i < j + Lanes - 1; ++i) {
        if (i < end) column[i] -= a[i] * weight;
      }
    }
  }
};

/// Subtracts the lower triangle of a * b' from that of `c`. The columns of each are contiguous.
void subtract_lower_product(const Dense& c, const Dense& a, const Dense& b, Scratch& scratch) {
  if (a.columns == 1) {
    run_widest<SubtractLowerOuterProduct>(c, a.data, b.data);
    return;
  }
  const Dense full = product(scratch, a, b.transposed());
  for (Index j = 0; j < c.columns; ++j) {
    for (Index i = j; i < c.rows; ++i) c(i, j) -= full(i, j);
  }
}

template <bool IsTransposed>
const char* solve_lower_forward(const BlockCall& call) {
  const auto [x, l, b] = operands<3>(call);
  copy(values(x), values(b));
  solve_lower(l, IsTransposed, values(x));
  return nullptr;
}

template <bool IsTransposed>
void solve_lower_reverse(const BlockCall& call) {
  const auto [x, l, b] = operands<3>(call);
  solve_lower(l, !IsTransposed, adjoints(x));
  if (b.adjoints) add(adjoints(b), adjoints(x));
  if (l.adjoints) {
    subtract_lower_product(adjoints(l), IsTransposed ? values(x) : adjoints(x),
                           IsTransposed ? adjoints(x) : values(x), *call.scratch);
  }
}

constexpr double epsilon = std::numeric_limits<double>::epsilon();

const char* cholesky_forward(const BlockCall& call) {
  const auto [l, a] = operands<2>(call);
  copy(values(l), values(a));
  return factor_cholesky(l.values, l.rows) ? nullptr : "the matrix is not positive definite";
}

/// Whether each pivot of `l`, the factor of `a`, exceeds the rounding error of its own computation: half an
/// epsilon for each square that it subtracts, and seven halves for the root, the reciprocal and the products
/// that make one. The pivot of a singular matrix is such an error, of either sign.
bool has_significant_pivots(const Dense& l, const Dense& a) {
  for (Index i = 1; i < a.rows; ++i) {
    if (l(i, i) * l(i, i) <= 0.5 * epsilon * static_cast<double>(i + 7) * a(i, i)) return false;
  }
  return true;
}

const char* invertible_cholesky_forward(const BlockCall& call) {
  if (const char* failure = cholesky_forward(call)) return failure;
  const auto [l, a] = operands<2>(call);
  return has_significant_pivots(values(l), values(a))
             ? nullptr
             : "the matrix is not positive definite: it is singular to working precision";
}

void cholesky_reverse(const BlockCall& call) {
  const auto [l, a] = operands<2>(call);
  if (a.adjoints) reverse_cholesky(adjoints(a), values(l), adjoints(l));
}

const char* test_positive_definite(const BlockCall& call) {
  const auto [answer, a] = operands<2>(call);
  const Dense l = zeros(*call.scratch, a.rows, a.rows);
  copy(l, values(a));
  answer.values[0] = factor_cholesky(l.data, l.rows) && has_significant_pivots(l, values(a)) ? 1 : 0;
  return nullptr;
}

LuFactors factor_into(const Operand& storage, const Operand& a) {
  const LuFactors factors{values(storage)};
  copy(factors.square(), values(a));
  factors.factor();
  return factors;
}

const char* solve_forward(const BlockCall& call) {
  const auto [x, factors, a, b] = operands<4>(call);
  copy(values(x), values(b));
  factor_into(factors, a).solve(values(x));
  return nullptr;
}

void solve_reverse(const BlockCall& call) {
  const auto [x, factors, a, b] = operands<4>(call);
  LuFactors{values(factors)}.solve_transposed(adjoints(x));
  if (b.adjoints) add(adjoints(b), adjoints(x));
  if (a.adjoints) multiply_add(adjoints(a), -1, adjoints(x), values(x).transposed());
}

const char* determinant_forward(const BlockCall& call) {
  const auto [results, storage, a] = operands<3>(call);
  const LuFactors factors = factor_into(storage, a);
  results.values[0] = 1;
  results.values[1] = 0;
  for (Index k = 0; k < a.rows; ++k) {
    const double pivot = factors.storage(k, k);
    results.values[0] *= factors.pivot(k) == k ? pivot : -pivot;
    results.values[1] += std::log(std::abs(pivot));
  }
  return nullptr;
}

/// Replaces each pivot of zero by one far below rounding error, and returns the determinant that results.
/// Times the inverse, that is the adjugate, which is the determinant's derivative at a singular matrix too.
double perturb_zero_pivots(const LuFactors& factors, const Dense& a) {
  double largest = 0;
  a.for_each([&](Index i, Index j) { largest = std::max(largest, std::abs(a(i, j))); });
  double determinant = 1;
  for (Index k = 0; k < a.rows; ++k) {
    double& pivot = factors.storage(k, k);
    if (pivot == 0) pivot = epsilon * epsilon * (largest > 0 ? largest : 1);
    determinant *= factors.pivot(k) == k ? pivot : -pivot;
  }
  return determinant;
}

void determinant_reverse(const BlockCall& call) {
  const auto [results, storage, a] = operands<3>(call);
  if (!a.adjoints) return;
  LuFactors factors{values(storage)};
  double determinant = results.values[0];
  if (determinant == 0 && results.adjoints[1] == 0) {
    factors.storage = zeros(*call.scratch, storage.rows, storage.columns);
    copy(factors.storage, values(storage));
    determinant = perturb_zero_pivots(factors, values(a));
  }
  // The determinant may have overflowed where only its logarithm is used.
  const double weight =
      (results.adjoints[0] == 0 ? 0 : results.adjoints[0] * determinant) + results.adjoints[1];
  if (weight == 0) return;
  const Dense slopes = zeros(*call.scratch, a.rows, a.rows);
  for (Index k = 0; k < a.rows; ++k) slopes(k, k) = weight;
  factors.solve_transposed(slopes);
  add(adjoints(a), slopes);
}

}  // namespace

const BlockFunction dense_multiply{1, multiply_forward, multiply_reverse};
const BlockFunction dense_solve_lower{1, solve_lower_forward<false>, solve_lower_reverse<false>};
const BlockFunction dense_solve_lower_transposed{1, solve_lower_forward<true>, solve_lower_reverse<true>};
const BlockFunction dense_cholesky{1, cholesky_forward, cholesky_reverse};
const BlockFunction dense_invertible_cholesky{1, invertible_cholesky_forward, cholesky_reverse};
const BlockFunction dense_is_positive_definite{1, test_positive_definite, nullptr};
const BlockFunction dense_solve{2, solve_forward, solve_reverse};
const BlockFunction dense_determinant{2, determinant_forward, determinant_reverse};

}  // namespace jrjc::native

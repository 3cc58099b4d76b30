#pragma once

// The native functions of containers. The library's declaration of each gives its operands; those of a
// solver are at the top of its file, or in ode_system.h.

#include <array>
#include <cstddef>

#include "stdlib/native/natives.h"

namespace jrjc::native {

/// The first `Count` operands of a call, for a structured binding.
template <std::size_t Count>
std::array<Operand, Count> operands(const BlockCall& call) {
  std::array<Operand, Count> list;
  for (std::size_t i = 0; i < Count; ++i) list[i] = call.operands[i];
  return list;
}

extern const BlockFunction dense_multiply;
extern const BlockFunction sparse_multiply;
extern const BlockFunction dense_solve_lower;
extern const BlockFunction dense_solve_lower_transposed;
extern const BlockFunction dense_cholesky;
extern const BlockFunction dense_invertible_cholesky;
extern const BlockFunction dense_is_positive_definite;
extern const BlockFunction dense_solve;
extern const BlockFunction dense_determinant;

extern const BlockFunction dense_symmetric_eigen;
extern const BlockFunction dense_svd;
extern const BlockFunction dense_pseudoinverse;
extern const BlockFunction fourier_columns;
extern const BlockFunction complex_eigen;
extern const BlockFunction complex_schur;
extern const BlockFunction complex_svd;

extern const BlockFunction hmm_log_marginal;
extern const BlockFunction hmm_smooth;

extern const BlockFunction ode_rk45;
extern const BlockFunction ode_ckrk;
extern const BlockFunction ode_bdf;
extern const BlockFunction ode_adams;
extern const BlockFunction ode_adjoint;
extern const BlockFunction dae;
extern const BlockFunction solve_newton;
extern const BlockFunction solve_powell;
extern const BlockFunction integrate_1d;
extern const BlockFunction laplace;
extern const BlockFunction laplace_by_differences;

extern const BlockFunction wiener_integral;
extern const BlockFunction hypergeometric_series;

}  // namespace jrjc::native

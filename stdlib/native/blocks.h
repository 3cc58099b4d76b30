#pragma once

// The native functions of containers. The library's declaration of each gives its operands; those of the ODE
// solvers are in ode_system.h.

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

extern const BlockFunction hmm_log_marginal;
extern const BlockFunction hmm_smooth;

extern const BlockFunction ode_rk45;
extern const BlockFunction ode_ckrk;
extern const BlockFunction ode_bdf;
extern const BlockFunction ode_adams;

}  // namespace jrjc::native

#include "stdlib/native/blocks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "stdlib/native/host.h"
#include "stdlib/native/solvers.h"
#include "stdlib/native/table.h"

namespace jrjc::native {
namespace {

/// Positions from 1, by increasing value and then by position.
const char* sort_positions(const BlockCall& call) {
  const auto [order, x] = operands<2>(call);
  const std::span<const double> keys(x.values, x.rows);
  if (std::ranges::any_of(keys, [](double key) { return std::isnan(key); })) return "NaN cannot be sorted";
  std::iota(order.values, order.values + x.rows, 1.0);
  std::ranges::sort(order.values, order.values + x.rows, {}, [&](double position) {
    return std::pair(keys[static_cast<std::size_t>(position) - 1], position);
  });
  return nullptr;
}

constexpr BlockFunction sorting_order{1, sort_positions, nullptr};

constexpr Entry<const BlockFunction*> table[] = {
    {"complex_eigen", &complex_eigen},
    {"complex_schur", &complex_schur},
    {"complex_svd", &complex_svd},
    {"dae", &dae},
    {"dense_cholesky", &dense_cholesky},
    {"dense_determinant", &dense_determinant},
    {"dense_invertible_cholesky", &dense_invertible_cholesky},
    {"dense_is_positive_definite", &dense_is_positive_definite},
    {"dense_multiply", &dense_multiply},
    {"dense_pseudoinverse", &dense_pseudoinverse},
    {"dense_solve", &dense_solve},
    {"dense_solve_lower", &dense_solve_lower},
    {"dense_solve_lower_transposed", &dense_solve_lower_transposed},
    {"dense_svd", &dense_svd},
    {"dense_symmetric_eigen", &dense_symmetric_eigen},
    {"fourier_columns", &fourier_columns},
    {"hmm_log_marginal", &hmm_log_marginal},
    {"hmm_smooth", &hmm_smooth},
    {"host_shape", &host_shape},
    {"host_value", &host_value},
    {"hypergeometric_series", &hypergeometric_series},
    {"integrate_1d", &integrate_1d},
    {"laplace", &laplace},
    {"laplace_by_differences", &laplace_by_differences},
    {"ode_adams", &ode_adams},
    {"ode_adjoint", &ode_adjoint},
    {"ode_bdf", &ode_bdf},
    {"ode_ckrk", &ode_ckrk},
    {"ode_rk45", &ode_rk45},
    {"shares", &shares},
    {"solve_newton", &solve_newton},
    {"solve_powell", &solve_powell},
    {"sorting_order", &sorting_order},
    {"sparse_multiply", &sparse_multiply},
    {"wiener_integral", &wiener_integral},
};

}  // namespace

const BlockFunction* find_block_function(std::string_view name) { return look_up(table, name); }

bool always_needs_pullback(std::string_view name) {
  const BlockFunction* function = find_block_function(name);
  return function == &solve_newton || function == &solve_powell || function == &dae ||
         function == &laplace_by_differences;
}

}  // namespace jrjc::native

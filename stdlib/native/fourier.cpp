#include <complex>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "stdlib/native/blocks.h"
#include "stdlib/native/dense.h"

namespace jrjc::native {
namespace {

/// Adds the transform of each column of x + iy to the two results, either of which may have no data.
void add_transform(const Dense& real, const Dense& imaginary, const Dense& x, const Dense& y, double sign) {
  // It keeps the plan of each length that it has seen.
  thread_local Eigen::FFT<double> transform;
  std::vector<std::complex<double>> column(static_cast<std::size_t>(x.rows));
  std::vector<std::complex<double>> result(column.size());
  for (Index j = 0; j < x.columns; ++j) {
    // Conjugating before and after changes the sign of the exponent.
    for (Index i = 0; auto& element : column) {
      element = {x(i, j), -sign * y(i, j)};
      ++i;
    }
    if (x.rows > 1) transform.fwd(result.data(), column.data(), x.rows);
    for (Index i = 0; const auto& element : x.rows > 1 ? result : column) {
      if (real.data != nullptr) real(i, j) += element.real();
      if (imaginary.data != nullptr) imaginary(i, j) -= sign * element.imag();
      ++i;
    }
  }
}

const char* forward(const BlockCall& call) {
  const auto [real, imaginary, x, y, sign] = operands<5>(call);
  set_zero(values(real));
  set_zero(values(imaginary));
  add_transform(values(real), values(imaginary), values(x), values(y), sign.values[0]);
  return nullptr;
}

void reverse(const BlockCall& call) {
  const auto [real, imaginary, x, y, sign] = operands<5>(call);
  add_transform(adjoints(x), adjoints(y), adjoints(real), adjoints(imaginary), -sign.values[0]);
}

}  // namespace

const BlockFunction fourier_columns{2, forward, reverse};

}  // namespace jrjc::native

#include "runtime/diagnostics/autocovariance.h"

#include <algorithm>
#include <bit>
#include <complex>
#include <unsupported/Eigen/FFT>

namespace jrjc {

double Autocovariance::at(std::size_t lag) {
  constexpr std::size_t most_direct_lags = 200;
  if (lag >= most_direct_lags && products_.empty()) transform();
  return (products_.empty() ? lagged_products(lag) : products_[lag]) / static_cast<double>(values_.size());
}

double Autocovariance::lagged_products(std::size_t lag) const {
  double sum = 0;
  const double* series = values_.data();
  for (const std::size_t length : lengths_) {
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = lag; i < length; ++i) sum += series[i] * series[i - lag];
    series += length;
  }
  return sum;
}

void Autocovariance::transform() {
  const std::size_t size = std::bit_ceil(2 * std::ranges::max(lengths_));
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> spectrum(size / 2 + 1);
  std::vector<std::complex<double>> power(spectrum.size());
  const double* series = values_.data();
  for (const std::size_t length : lengths_) {
    products_.assign(series, series + length);
    products_.resize(size);
    fft.fwd(spectrum.data(), products_.data(), static_cast<Eigen::Index>(size));
    for (std::size_t k = 0; k < power.size(); ++k) power[k] += std::norm(spectrum[k]);
    series += length;
  }
  fft.inv(products_.data(), power.data(), static_cast<Eigen::Index>(size));
}

}  // namespace jrjc

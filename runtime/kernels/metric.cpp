#include "runtime/kernels/metric.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "runtime/kernels/lanes.h"
#include "support/cpu.h"

namespace jrjc {
namespace {

[[gnu::always_inline]] inline double dot(const double* left, const double* right, std::size_t size) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < size; ++i) sum += left[i] * right[i];
  return sum;
}

/// `Blocks` blocks of the product of `in` and a square matrix, whose columns from `factor` on are taken.
template <std::size_t Blocks>
[[gnu::always_inline]] inline void multiply_blocks(const double* factor, const double* in, std::size_t size,
                                                   double* out) {
  std::array<Lanes, Blocks> sums{};
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t block = 0; block < Blocks; ++block) {
      Lanes entries{};
      std::memcpy(&entries, factor + row * size + block * lane_count, sizeof entries);
      sums[block] += in[row] * entries;
    }
  }
  std::memcpy(out, sums.data(), sizeof sums);
}

[[gnu::always_inline]] inline void multiply(const Metric& metric, const double* __restrict in,
                                            double* __restrict out) {
  const std::size_t size = metric.dimension();
  if (!metric.factor.empty()) {
    // By symmetry a row serves as a column, so each block of the result is summed in registers. The last
    // block overlaps the one before it.
    const double* __restrict factor = metric.factor.data();
    if (size < lane_count) {
      for (std::size_t i = 0; i < size; ++i)
        out[i] = std::inner_product(in, in + size, factor + i * size, 0.0);
      return;
    }
    std::size_t first = 0;
    for (; first + 4 * lane_count <= size; first += 4 * lane_count)
      multiply_blocks<4>(factor + first, in, size, out + first);
    for (; first + 2 * lane_count <= size; first += 2 * lane_count)
      multiply_blocks<2>(factor + first, in, size, out + first);
    for (; first < size; first += lane_count) {
      const std::size_t start = std::min(first, size - lane_count);
      multiply_blocks<1>(factor + start, in, size, out + start);
    }
    return;
  }
  std::copy_n(in, size, out);
  for (std::size_t k = 0; k < metric.stretches.size(); ++k) {
    const double* __restrict direction = &metric.directions[k * size];
    const double weight = (metric.stretches[k] - 1) * dot(direction, in, size);
    for (std::size_t i = 0; i < size; ++i) out[i] += weight * direction[i];
  }
}

#ifdef __x86_64__
/// The same code for wider registers. Beside a compiled gradient, this product can be most of a step.
[[gnu::target("avx2,fma")]] void multiply_with_avx2(const Metric& metric, const double* in, double* out) {
  multiply(metric, in, out);
}
#endif

}  // namespace

void Metric::correlate(const double* in, double* out) const {
#ifdef __x86_64__
  if (dimension() >= lane_count && vector_level() >= VectorLevel::Avx2)
    return multiply_with_avx2(*this, in, out);
#endif
  multiply(*this, in, out);
}

std::vector<double> Metric::variances() const {
  const std::size_t size = dimension();
  std::vector<double> result(size);
  for (std::size_t i = 0; i < size; ++i) {
    double variance = factor.empty() ? 1 : dot(&factor[i * size], &factor[i * size], size);
    for (std::size_t k = 0; k < stretches.size(); ++k) {
      variance += (stretches[k] * stretches[k] - 1) * directions[k * size + i] * directions[k * size + i];
    }
    result[i] = variance * scales[i] * scales[i];
  }
  return result;
}

void Metric::transfer(Archive& archive) {
  archive(scales, directions, stretches, factor);
  const std::size_t size = dimension();
  archive.require(directions.size() == stretches.size() * size &&
                  (factor.empty() || factor.size() == size * size));
}

}  // namespace jrjc

#include "runtime/kernels/metric.h"

#include <algorithm>

namespace jrjc {
namespace {

[[gnu::always_inline]] inline double dot(const double* left, const double* right, std::size_t size) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < size; ++i) sum += left[i] * right[i];
  return sum;
}

[[gnu::always_inline]] inline void multiply(const Metric& metric, const double* __restrict in,
                                            double* __restrict out) {
  const std::size_t size = metric.dimension();
  if (!metric.factor.empty()) {
    // By symmetry a row serves as a column. Two at a time halve the passes over `out`.
    const double* __restrict factor = metric.factor.data();
    const std::size_t odd = size % 2;
    const double leading = odd == 1 ? in[0] : 0;
#pragma omp simd simdlen(4)
    for (std::size_t i = 0; i < size; ++i) out[i] = leading * factor[i];
    for (std::size_t column = odd; column < size; column += 2) {
      const double* first = factor + column * size;
#pragma omp simd simdlen(4)
      for (std::size_t i = 0; i < size; ++i)
        out[i] += in[column] * first[i] + in[column + 1] * first[size + i];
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
  if (dimension() >= 8 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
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

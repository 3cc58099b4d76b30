#include "runtime/kernels/metric.h"

#include <algorithm>

namespace jrjc {
namespace {

double dot(const double* left, const double* right, std::size_t size) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < size; ++i) sum += left[i] * right[i];
  return sum;
}

}  // namespace

void Metric::correlate(const double* __restrict in, double* __restrict out) const {
  const std::size_t size = dimension();
  if (!factor.empty()) {
    // By symmetry a row serves as a column. Two at a time halve the passes over `out`.
    const std::size_t odd = size % 2;
    for (std::size_t i = 0; i < size; ++i) out[i] = odd == 1 ? in[0] * factor[i] : 0;
    for (std::size_t column = odd; column < size; column += 2) {
      const double* __restrict first = &factor[column * size];
      for (std::size_t i = 0; i < size; ++i)
        out[i] += in[column] * first[i] + in[column + 1] * first[size + i];
    }
    return;
  }
  std::copy_n(in, size, out);
  for (std::size_t k = 0; k < stretches.size(); ++k) {
    const double* __restrict direction = &directions[k * size];
    const double weight = (stretches[k] - 1) * dot(direction, in, size);
    for (std::size_t i = 0; i < size; ++i) out[i] += weight * direction[i];
  }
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

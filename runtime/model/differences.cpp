#include "runtime/model/differences.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "compiler/check/check.h"

namespace jrjc {
namespace {

/// The cube root of the machine's epsilon, at which the errors of rounding and truncation are alike.
constexpr double relative_step = 6e-6;

}  // namespace

bool has_all_pullbacks(const CheckedProgram& program) {
  return std::ranges::all_of(program.tree().functions, [](const ast::Function& function) {
    return !function.host || function.host->pullback;
  });
}

double log_density_differences(Density& density, std::span<const double> point, std::span<double> gradient) {
  std::vector<double> moved(point.begin(), point.end());
  for (std::size_t i = 0; i < moved.size(); ++i) {
    const double step = relative_step * std::max(1.0, std::abs(point[i]));
    moved[i] = point[i] + step;
    const double above = density.log_density(moved);
    moved[i] = point[i] - step;
    gradient[i] = (above - density.log_density(moved)) / (2 * step);
    moved[i] = point[i];
  }
  return density.log_density(point);
}

bool gradient_differences(Density& density, std::span<const double> point, std::span<const double> direction,
                          std::span<double> product) {
  double reach = 0;
  for (std::size_t i = 0; i < point.size(); ++i)
    reach = std::max(reach, std::abs(direction[i]) / std::max(1.0, std::abs(point[i])));
  const double step = relative_step / (reach > 0 ? reach : 1);
  std::vector<double> moved(point.size());
  std::vector<double> gradient(point.size());
  std::ranges::fill(product, 0.0);
  for (const double side : {step, -step}) {
    for (std::size_t i = 0; i < point.size(); ++i) moved[i] = point[i] + side * direction[i];
    if (!std::isfinite(density.log_density_gradient(moved, gradient))) return false;
    for (std::size_t i = 0; i < point.size(); ++i) product[i] += gradient[i] / (2 * side);
  }
  return true;
}

}  // namespace jrjc

#include "runtime/model/differences.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "compiler/check/check.h"

namespace jrjc {

bool has_all_pullbacks(const CheckedProgram& program) {
  return std::ranges::all_of(program.tree().functions, [](const ast::Function& function) {
    return !function.host || function.host->pullback;
  });
}

double log_density_differences(Density& density, std::span<const double> point, std::span<double> gradient) {
  // The cube root of the machine's epsilon, at which the errors of rounding and truncation are alike.
  constexpr double relative_step = 6e-6;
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

}  // namespace jrjc

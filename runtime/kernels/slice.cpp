#include "runtime/kernels/slice.h"

namespace jrjc {

void slice_update(Conditional conditional, double width, Random& random) {
  constexpr std::size_t most_widths = 16;
  constexpr int most_shrinkages = 200;
  const double start = conditional.value();
  const double level = conditional.log_density() - random.exponential();

  double left = start - width * random.uniform();
  double right = left + width;
  std::size_t steps_left = random.index(most_widths);
  std::size_t steps_right = most_widths - 1 - steps_left;
  for (; steps_left > 0 && conditional.log_density_at(left) > level; --steps_left) left -= width;
  for (; steps_right > 0 && conditional.log_density_at(right) > level; --steps_right) right += width;

  for (int shrinkage = 0; shrinkage < most_shrinkages; ++shrinkage) {
    const double value = left + random.uniform() * (right - left);
    const double log_density = conditional.log_density_at(value);
    if (log_density > level) return conditional.move_to(value, log_density);
    (value < start ? left : right) = value;
  }
}

}  // namespace jrjc

#include "runtime/model/draw_source.h"

#include <algorithm>

#include "jrjc/error.h"

namespace jrjc {

void DrawSource::read(const std::string& name, std::span<const std::int64_t> shape,
                      std::span<double> values) const {
  auto variable = std::ranges::find(variables_, name, &Variable::name);
  // The imaginary parts follow the real ones, as a last index of size 2 would have them.
  const bool is_complex = variable == variables_.end();
  if (is_complex) variable = std::ranges::find(variables_, name + ".real", &Variable::name);
  if (variable == variables_.end() || variable->size * (is_complex ? 2 : 1) != values.size())
    throw InternalError(name + " is not in the draw");
  // A draw has the first index varying fastest, and `values` the last.
  for (std::size_t in_draw = 0; in_draw < values.size(); ++in_draw) {
    std::size_t position = 0;
    std::size_t rest = in_draw;
    for (const std::int64_t extent : shape) {
      const auto size = static_cast<std::size_t>(extent);
      position = position * size + rest % size;
      rest /= size;
    }
    values[position] = draw_[variable->offset + in_draw];
  }
}

void DrawSource::read(const std::string& name, std::span<const std::int64_t> /*shape*/,
                      std::span<std::int64_t> /*values*/) const {
  throw InternalError("the parameter " + name + " is read as an integer");
}

}  // namespace jrjc

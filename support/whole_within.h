#pragma once

#include <cmath>
#include <cstdint>

namespace jrjc {

/// A planned count as an integer in its range, whatever the estimates behind it were. NaN gives `least`.
inline std::int64_t whole_within(double count, std::int64_t least, std::int64_t most) {
  return static_cast<std::int64_t>(
      std::fmin(std::fmax(count, static_cast<double>(least)), static_cast<double>(most)));
}

}  // namespace jrjc

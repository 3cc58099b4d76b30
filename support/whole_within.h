#pragma once

#include <cmath>
#include <cstdint>

#include "support/random.h"

namespace jrjc {

/// A planned count as an integer in its range, whatever the estimates behind it were. NaN gives `least`.
inline std::int64_t whole_within(double count, std::int64_t least, std::int64_t most) {
  return static_cast<std::int64_t>(
      std::fmin(std::fmax(count, static_cast<double>(least)), static_cast<double>(most)));
}

/// An integer whose mean is `count`, if that is a plausible number of repeats.
inline std::int64_t round_at_random(double count, Random& random) {
  constexpr std::int64_t most = 100'000;
  return whole_within(count + random.uniform(), 0, most);
}

}  // namespace jrjc

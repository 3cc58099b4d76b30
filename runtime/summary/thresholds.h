#pragma once

#include <cstdint>

namespace jrjc {

/// Where a summary draws the line between chance and trouble.
struct Thresholds {
  /// Visits and evidences that differ by less than this change no conclusion, however small their errors.
  double tolerated_difference = 0.005;
  /// Evidences confirm the visits only if their models hold this share of the draws.
  double least_confirmed_share = 0.99;

  /// A probability below this shows as 0.000, so no doubt about it is serious.
  double negligible = 0.001;
  /// What holds less of the posterior than this has few draws by nature, and no conclusion rests on it.
  double rare = 0.02;
  /// The same for a quantity's presence. It is higher since the tail ESS rests on a twentieth of those draws.
  double rarely_present = 0.1;
  /// So many changes of model show that the jumps work, even where no one model is returned to.
  std::int64_t many_changes = 100;
};

inline constexpr Thresholds thresholds;

}  // namespace jrjc

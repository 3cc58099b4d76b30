#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/diagnostics/summary.h"

namespace jrjc {

/// The halves of each chain, one after another, without the middle draw of an odd number. Where the halves
/// differ in length, the estimates below weight them by it.
struct SplitChains {
  explicit SplitChains(ChainDraws chains);

  std::vector<double> values;
  std::vector<std::size_t> lengths;
};

/// The count, mean and sum of squared deviations of one half.
struct HalfMoments {
  double count;
  double mean;
  double squares;
};

/// Two estimates of the posterior variance: from within the halves, and from within and between them.
struct Variances {
  double within = undefined;
  double total = undefined;

  static Variances of(std::span<const HalfMoments> halves);
  [[nodiscard]] double rhat() const;
};

/// Subtracts from each half its own mean.
Variances centre(SplitChains& chains);

/// From the autocorrelations of chains that have been centred, by Geyer's (1992) initial monotone sequence.
double effective_size(const SplitChains& centred, const Variances& variances);

}  // namespace jrjc

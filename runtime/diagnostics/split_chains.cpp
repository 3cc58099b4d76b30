#include "runtime/diagnostics/split_chains.h"

#include <algorithm>
#include <cmath>

#include "runtime/diagnostics/autocovariance.h"

namespace jrjc {

SplitChains::SplitChains(ChainDraws chains) {
  for (const std::span<const double> chain : chains) {
    const std::size_t half = chain.size() / 2;
    if (half == 0) continue;
    for (const std::span<const double> part : {chain.first(half), chain.last(half)}) {
      values.insert(values.end(), part.begin(), part.end());
      lengths.push_back(half);
    }
  }
}

Variances Variances::of(std::span<const HalfMoments> halves) {
  double count = 0, sum = 0, squares = 0;
  for (const HalfMoments& half : halves) {
    count += half.count;
    sum += half.count * half.mean;
    squares += half.squares;
  }
  const auto groups = static_cast<double>(halves.size());
  if (count <= groups) return {};
  double between = 0;
  for (const HalfMoments& half : halves) between += half.count * std::pow(half.mean - sum / count, 2);
  return {squares / (count - groups), (squares + between * groups / (groups - 1)) / count};
}

double Variances::rhat() const { return std::sqrt(total / within); }

Variances centre(SplitChains& chains) {
  if (chains.values.empty()) return {};
  std::vector<HalfMoments> halves;
  // Differences from one draw make the variances of a constant exactly zero.
  const double origin = chains.values.front();
  double* half = chains.values.data();
  for (const std::size_t length : chains.lengths) {
    double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < length; ++i) sum += half[i] - origin;
    const double mean = sum / static_cast<double>(length);
#pragma omp simd reduction(+ : squares)
    for (std::size_t i = 0; i < length; ++i) {
      half[i] = half[i] - origin - mean;
      squares += half[i] * half[i];
    }
    halves.push_back({static_cast<double>(length), mean, squares});
    half += length;
  }
  return Variances::of(halves);
}

double effective_size(const SplitChains& centred, const Variances& variances) {
  if (!(variances.total > 0) || !std::isfinite(variances.total)) return undefined;
  const std::size_t longest = std::ranges::max(centred.lengths);
  if (longest < 3) return undefined;
  Autocovariance autocovariance(centred.values, centred.lengths);
  const auto correlation = [&](std::size_t lag) {
    return 1 - (variances.within - autocovariance.at(lag)) / variances.total;
  };

  // Sums of neighbouring correlations count while they are positive, and may not rise.
  double sum = 0;
  double even = 1;
  double pair = even + correlation(1);
  double ceiling = pair;
  std::size_t lag = 0;
  while (lag + 5 < longest && pair > 0) {
    ceiling = std::min(ceiling, pair);
    sum += ceiling;
    lag += 2;
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  // `posterior` takes 2 for the autocorrelation time where not one pair could be summed.
  const double time = lag == 0 ? 2 : 2 * sum - 1 + (even > 0 || pair >= 0 ? even : 0);
  const auto draws = static_cast<double>(centred.values.size());
  return draws / std::max(time, 1 / std::log10(draws));
}

}  // namespace jrjc

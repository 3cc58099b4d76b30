#include "runtime/diagnostics/indicator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/diagnostics/split_chains.h"

namespace jrjc {

void IndicatorTrace::mark(std::int64_t draw) {
  while (static_cast<std::size_t>(draw >> batch_bits_) >= std::max<std::size_t>(capacity_, 1)) halve();
  const auto index = static_cast<std::uint32_t>(draw >> batch_bits_);
  if (batches_.empty() || batches_.back().index != index) batches_.push_back({index, 0});
  ++batches_.back().visits;
  ++visits_;
}

void IndicatorTrace::halve() {
  std::size_t kept = 0;
  for (const Batch batch : batches_) {
    if (kept > 0 && batches_[kept - 1].index == batch.index / 2) {
      batches_[kept - 1].visits += batch.visits;
    } else {
      batches_[kept++] = {batch.index / 2, batch.visits};
    }
  }
  batches_.resize(kept);
  ++batch_bits_;
}

std::vector<double> IndicatorTrace::batch_means(int bits, std::int64_t length) const {
  std::vector<double> means(static_cast<std::size_t>(length >> bits));
  const double weight = std::ldexp(1.0, -bits);
  for (const Batch batch : batches_) {
    const std::size_t index = std::size_t{batch.index} >> (bits - batch_bits_);
    if (index < means.size()) means[index] += weight * batch.visits;
  }
  return means;
}

IndicatorSummary summarize(std::span<const IndicatorTrace* const> chains,
                           std::span<const std::int64_t> lengths) {
  IndicatorSummary summary;
  const std::int64_t draws = std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
  if (draws == 0) return summary;
  const auto longest = static_cast<std::size_t>(std::ranges::max(lengths));
  int bits = 0;
  for (const IndicatorTrace* trace : chains) {
    if (trace == nullptr || trace->visits_ == 0) continue;
    summary.visits += trace->visits_;
    ++summary.chains_visiting;
    bits = std::max(bits, trace->batch_bits_);
    while ((longest - 1) >> bits >= std::max<std::size_t>(trace->capacity_, 1)) ++bits;
  }
  const double probability = static_cast<double>(summary.visits) / static_cast<double>(draws);
  summary.probability = probability;
  if (summary.visits == 0 || summary.visits == draws) return summary;

  const IndicatorTrace unvisited(0);
  std::vector<std::vector<double>> series;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    series.push_back(
        (chains[chain] != nullptr ? *chains[chain] : unvisited).batch_means(bits, lengths[chain]));
  }
  SplitChains split(std::vector<std::span<const double>>(series.begin(), series.end()));

  // The spread of zeros and ones follows from their mean, so batches give the R-hat of the draws themselves.
  std::vector<HalfMoments> halves;
  const double* half = split.values.data();
  for (const std::size_t length : split.lengths) {
    const double mean = std::accumulate(half, half + length, 0.0) / static_cast<double>(length);
    const double count = std::ldexp(static_cast<double>(length), bits);
    halves.push_back({count, mean, count * mean * (1 - mean)});
    half += length;
  }
  summary.rhat = Variances::of(halves).rhat();

  const double variance =
      probability * (1 - probability) * static_cast<double>(draws) / static_cast<double>(draws - 1);
  const Variances of_batches = centre(split);
  summary.ess = effective_size(split, of_batches) * (bits == 0 ? 1 : variance / of_batches.total);
  summary.mcse = std::sqrt(variance / summary.ess);
  return summary;
}

}  // namespace jrjc

#include "runtime/diagnostics/trace.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace jrjc {
namespace {

/// A batch spans this many of the thinned draws.
constexpr std::int64_t batch_strides = 16;

/// The means of whole groups of `group` neighbours, each of which is a sum of `terms` values.
std::vector<double> group_means(const std::vector<double>& sums, std::size_t group, std::int64_t terms,
                                double origin) {
  std::vector<double> means(sums.size() / group);
  for (std::size_t i = 0; i < means.size() * group; ++i) means[i / group] += sums[i];
  for (double& mean : means) mean = origin + mean / static_cast<double>(terms) / static_cast<double>(group);
  return means;
}

Summary summarize_series(const std::vector<std::vector<double>>& series) {
  return summarize(std::vector<std::span<const double>>(series.begin(), series.end()));
}

}  // namespace

std::size_t trace_capacity(std::size_t chains) {
  constexpr std::size_t exact_draws = 100'000;
  constexpr std::size_t least = 4096;
  return std::max(least, (exact_draws + chains - 1) / std::max<std::size_t>(chains, 1));
}

Trace::Trace(std::size_t capacity) : capacity_(std::max<std::size_t>(capacity, 2)) {}

void Trace::add(double value) {
  if (count_ == 0 && std::isfinite(value)) origin_ = value;
  if ((count_ & (stride_ - 1)) == 0 && values_.size() == capacity_) halve();
  if ((count_ & (stride_ - 1)) == 0) {
    if (values_.size() == values_.capacity()) values_.reserve(std::min(capacity_, 2 * values_.size() + 4));
    values_.push_back(value);
  }
  if ((count_ & (batch_strides * stride_ - 1)) == 0) batch_sums_.push_back(0);
  const double difference = value - origin_;
  batch_sums_.back() += difference;
  squares_ += static_cast<long double>(difference) * difference;
  ++count_;
}

void Trace::halve() {
  for (std::size_t i = 0; i < values_.size(); i += 2) values_[i / 2] = values_[i];
  values_.resize((values_.size() + 1) / 2);
  for (std::size_t i = 0; i < batch_sums_.size(); i += 2) {
    batch_sums_[i / 2] = batch_sums_[i] + (i + 1 < batch_sums_.size() ? batch_sums_[i + 1] : 0);
  }
  batch_sums_.resize((batch_sums_.size() + 1) / 2);
  stride_ *= 2;
}

Summary summarize(std::span<const Trace* const> chains) {
  std::vector<const Trace*> traces;
  std::ranges::copy_if(chains, std::back_inserter(traces),
                       [](const Trace* trace) { return trace && trace->count_ > 0; });
  std::int64_t stride = 1;
  for (const Trace* trace : traces) stride = std::max(stride, trace->stride_);

  std::vector<std::vector<double>> thinned;
  for (const Trace* trace : traces) {
    thinned.emplace_back();
    const auto step = static_cast<std::size_t>(stride / trace->stride_);
    for (std::size_t i = 0; i < trace->values_.size(); i += step) thinned.back().push_back(trace->values_[i]);
  }
  Summary summary = summarize_series(thinned);
  if (stride == 1) return summary;

  const double origin = traces[0]->origin_;
  std::vector<std::vector<double>> batches;
  long double sum = 0, squares = 0;
  summary.draws = 0;
  for (const Trace* trace : traces) {
    const long double own_sum = std::accumulate(trace->batch_sums_.begin(), trace->batch_sums_.end(), 0.0L);
    const long double shift = trace->origin_ - origin;
    sum += own_sum + shift * trace->count_;
    squares += trace->squares_ + shift * (2 * own_sum + shift * trace->count_);
    summary.draws += trace->count_;

    const std::int64_t terms = batch_strides * trace->stride_;
    const std::vector<double> whole(trace->batch_sums_.begin(),
                                    trace->batch_sums_.begin() + trace->count_ / terms);
    batches.push_back(group_means(whole, static_cast<std::size_t>(stride / trace->stride_), terms,
                                  trace->origin_ - origin));
  }
  summary.stride = stride;
  summary.mean = static_cast<double>(origin + sum / summary.draws);
  summary.sd = static_cast<double>(std::sqrt((squares - sum * sum / summary.draws) / (summary.draws - 1)));
  summary.mcse = summarize_series(batches).mcse;
  return summary;
}

}  // namespace jrjc

#include "runtime/spaces/count/entries.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/categorical.h"

namespace jrjc::family {
namespace {

// Values that sum to zero have their coordinates in the orthonormal Helmert basis, as in the library.

double helmert_norm(std::size_t index) { return std::sqrt(static_cast<double>(index * (index + 1))); }

void from_helmert(std::span<const double> coordinates, std::vector<double>& values) {
  values.resize(coordinates.size() + 1);
  double later = 0;
  for (std::size_t i = coordinates.size(); i > 0; --i) {
    const double share = coordinates[i - 1] / helmert_norm(i);
    values[i] = later - static_cast<double>(i) * share;
    later += share;
  }
  values[0] = later;
}

/// In place. The mean of the values is lost.
void to_helmert(std::vector<double>& values) {
  double total = values[0];
  for (std::size_t i = 1; i < values.size(); ++i) {
    values[i - 1] = (total - static_cast<double>(i) * values[i]) / helmert_norm(i);
    total += values[i];
  }
  values.pop_back();
}

double sum(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double simplex_volume(std::span<const double> log_weights) {
  return sum(log_weights) + std::log(static_cast<double>(log_weights.size())) / 2;
}

Entries entries_of(const Variable& parameter) {
  if (parameter.name.find('.') != std::string::npos) return Entries::Opaque;
  if (parameter.type == "simplex") return Entries::Weights;
  if (parameter.type == "ordered") return Entries::Ascending;
  if (parameter.type == "positive_ordered") return Entries::AscendingLogs;
  return parameter.type == "sum_to_zero_vector" ? Entries::Centred : Entries::Opaque;
}

}  // namespace

double decode(Entries kind, std::span<const double> coordinates, std::vector<double>& entries) {
  if (kind == Entries::Weights || kind == Entries::Centred) {
    from_helmert(coordinates, entries);
    if (kind == Entries::Centred) return 0;
    const double log_total = log_sum_exp(entries);
    for (double& entry : entries) entry -= log_total;
    const double volume = simplex_volume(entries);
    for (double& entry : entries) entry = std::exp(entry);
    return volume;
  }
  entries.assign(coordinates.begin(), coordinates.end());
  if ((kind != Entries::Ascending && kind != Entries::AscendingLogs) || entries.empty()) return 0;
  const bool logs = kind == Entries::AscendingLogs;
  double value = logs ? std::exp(entries[0]) : entries[0];
  for (double& entry : std::span(entries).subspan(1)) {
    value += std::exp(entry);
    entry = logs ? std::log(value) : value;
  }
  return sum(coordinates.subspan(1)) - (logs ? sum(std::span(entries).subspan(1)) : 0);
}

double encode(Entries kind, std::span<const double> entries, std::vector<double>& coordinates) {
  coordinates.assign(entries.begin(), entries.end());
  double volume = 0;
  if (kind == Entries::Weights) {
    for (double& coordinate : coordinates) coordinate = std::log(coordinate);
    volume = simplex_volume(coordinates);
  }
  if (kind == Entries::Weights || kind == Entries::Centred) to_helmert(coordinates);
  for (std::size_t i = 1;
       (kind == Entries::Ascending || kind == Entries::AscendingLogs) && i < entries.size(); ++i) {
    const double gap = entries[i] - entries[i - 1];
    volume += coordinates[i] = std::log(kind == Entries::Ascending ? gap : -std::expm1(-gap));
    if (kind == Entries::AscendingLogs) coordinates[i] += entries[i];
  }
  return std::isfinite(volume) ? volume : not_defined;
}

Lines::Lines(std::span<const std::size_t> axes, std::size_t axis) : length(axes[axis]) {
  for (const std::size_t size : axes.first(axis)) outer *= size;
  for (const std::size_t size : axes.subspan(axis + 1)) inner *= size;
}

void Lines::gather(std::span<const double> block, std::size_t line, std::vector<double>& values) const {
  values.resize(length);
  for (std::size_t i = 0, position = at(line, 0); i < length; ++i, position += inner)
    values[i] = block[position];
}

void Lines::scatter(std::span<const double> values, std::size_t line, std::span<double> block) const {
  for (std::size_t i = 0, position = at(line, 0); i < length; ++i, position += inner)
    block[position] = values[i];
}

Block::Block(const Variable& parameter)
    : Arrangement(arrangement_of(parameter)),
      offset(parameter.coordinate_offset),
      size(parameter.coordinate_count),
      last_axis(entries_of(parameter)) {}

std::vector<Block> blocks_of(const Evaluator& evaluator) {
  const std::vector<Variable> parameters = parameters_of(evaluator);
  return {parameters.begin(), parameters.end()};
}

std::vector<std::size_t> order_of_birth(std::span<const Block> blocks, const GrowingAxes& growing) {
  std::vector<std::size_t> births(blocks.empty() ? 0 : blocks.back().offset + blocks.back().size);
  for (std::size_t parameter = 0; const Block& block : blocks) {
    for (const std::size_t axis : growing[parameter++]) {
      const Lines lines(block.axes, axis);
      for (std::size_t i = 0; i < block.size; ++i)
        births[block.offset + i] = std::max(births[block.offset + i], 1 + i / lines.inner % lines.length);
    }
  }
  std::vector<std::size_t> order(births.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(births[i], i); });
  return order;
}

void exchange_entries(std::span<const Block> blocks, const GrowingAxes& growing, std::size_t first,
                      std::size_t second, std::span<double> point) {
  std::vector<double> coordinates;
  std::vector<double> entries;
  for (std::size_t parameter = 0; const Block& block : blocks) {
    for (const std::size_t axis : growing[parameter++]) {
      const Lines lines(block.axes, axis);
      // Log weights are centred values, and need not pass through `exp`.
      const Entries kind = block.kind(axis) == Entries::Weights ? Entries::Centred : block.kind(axis);
      for (std::size_t line = 0; line < lines.count(); ++line) {
        lines.gather(point.subspan(block.offset), line, coordinates);
        decode(kind, coordinates, entries);
        std::swap(entries[first], entries[second]);
        encode(kind, entries, coordinates);
        lines.scatter(coordinates, line, point.subspan(block.offset));
      }
    }
  }
}

EntrySpreads::EntrySpreads(std::span<const Block> blocks, const GrowingAxes& growing) : growing_(&growing) {
  for (std::size_t parameter = 0; const Block& block : blocks) {
    const std::vector<std::size_t>& axes = growing[parameter++];
    const std::size_t count = axes.empty()       ? block.size
                              : axes.size() == 1 ? Lines(block.axes, axes[0]).count()
                                                 : 1;
    starts_.push_back(starts_.back() + std::max<std::size_t>(count, 1));
  }
  spreads_.resize(starts_.back());
  window_.resize(starts_.back());
}

void EntrySpreads::observe(std::span<const Block> blocks, std::span<const double> point) {
  for (std::size_t parameter = 0; parameter < blocks.size(); ++parameter) {
    const Block& block = blocks[parameter];
    const std::vector<std::size_t>& axes = (*growing_)[parameter];
    if (axes.size() != 1 || block.kind(axes[0]) == Entries::Weights) {
      for (std::size_t i = 0; i < block.size; ++i) window_[slot(parameter, i)].add(point[block.offset + i]);
      continue;
    }
    const Lines lines(block.axes, axes[0]);
    for (std::size_t line = 0; line < lines.count(); ++line) {
      lines.gather(point.subspan(block.offset), line, line_);
      decode(block.kind(axes[0]), line_, entries_);
      for (const double entry : entries_) window_[slot(parameter, line)].add(entry);
    }
  }
}

void EntrySpreads::update() {
  constexpr double fewest_values = 10;
  for (std::size_t i = 0; RunningMoments & moments : window_) {
    Spread& spread = spreads_[i++];
    if (moments.count < fewest_values) continue;
    if (moments.sd() > 0 && std::isfinite(moments.sd())) spread = {moments.mean, moments.sd()};
    moments = {};
  }
}

void EntrySpreads::transfer(Archive& archive) {
  archive(spreads_, window_);
  archive.require(spreads_.size() == starts_.back() && window_.size() == starts_.back());
}

}  // namespace jrjc::family

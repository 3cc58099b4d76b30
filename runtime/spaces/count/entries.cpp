#include "runtime/spaces/count/entries.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jrjc::family {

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

#include "runtime/spaces/count/entry_slices.h"

#include <cmath>

#include "runtime/kernels/derived_density.h"
#include "runtime/kernels/slice.h"

namespace jrjc::family {
namespace {

/// In pooled standard deviations, and in the log odds of two weights.
constexpr double slice_width = 2;
constexpr double weight_width = 3;

/// The density along one entry of a constrained vector, or along the log odds of two neighbouring weights.
class AlongEntry final : public DerivedDensity {
 public:
  /// The vector's coordinates are a part of `point`, which each evaluation changes.
  AlongEntry(Density& whole, std::span<double> point, std::span<double> coordinates, Entries kind)
      : whole_(whole), point_(point), coordinates_(coordinates), kind_(kind) {
    volume_ = decode(kind, coordinates, entries_);
  }

  void update(std::size_t index, double width, double& log_density, StepInfo& info, Random& random) {
    index_ = index;
    const bool weighs = kind_ == Entries::Weights;
    pair_ = weighs ? entries_[index] + entries_[index + 1] : 0;
    const double start = weighs ? std::log(entries_[index] / entries_[index + 1]) : entries_[index];
    if (!std::isfinite(start + volume_)) return;
    const std::vector<double> old_entries = entries_;
    const std::vector<double> old_coordinates(coordinates_.begin(), coordinates_.end());
    State line{.point = {start}, .log_density = log_density - correction(volume_)};
    slice_update({*this, line, 0, info}, width, random);
    if (line.point[0] == start) {
      entries_ = old_entries;
      std::ranges::copy(old_coordinates, coordinates_.begin());
      return;
    }
    volume_ = place(line.point[0]);
    log_density = line.log_density + correction(volume_);
  }

  [[nodiscard]] std::size_t dimension() const override { return 1; }
  double log_density(std::span<const double> point) override {
    const double volume = place(point[0]);
    return std::isnan(volume) ? minus_infinity : whole_.log_density(point_) - correction(volume);
  }

 private:
  /// The log odds of two weights have the same Jacobian as the coordinates, but for a constant.
  [[nodiscard]] double correction(double volume) const { return kind_ == Entries::Weights ? 0 : volume; }

  double place(double value) {
    if (kind_ == Entries::Weights) {
      entries_[index_] = pair_ / (1 + std::exp(-value));
      entries_[index_ + 1] = pair_ / (1 + std::exp(value));
    } else {
      entries_[index_] = value;
    }
    const double volume = encode(kind_, entries_, encoded_);
    std::ranges::copy(encoded_, coordinates_.begin());
    return volume;
  }

  Density& whole_;
  std::span<double> point_, coordinates_;
  Entries kind_;
  std::vector<double> entries_, encoded_;
  double volume_ = 0;
  std::size_t index_ = 0;
  double pair_ = 0;
};

}  // namespace

StepInfo sweep_entries(Density& density, std::span<const Block> blocks, const GrowingAxes& growing,
                       const EntrySpreads& spreads, State& state, Random& random) {
  StepInfo info;
  state.has_gradient = false;
  for (std::size_t parameter = 0; parameter < blocks.size(); ++parameter) {
    const Block& block = blocks[parameter];
    const auto width = [&](std::size_t line) { return slice_width * spreads.at(parameter, line).sd; };
    if (growing[parameter].empty()) {
      for (std::size_t i = 0; i < block.size; ++i)
        slice_update({density, state, block.offset + i, info}, width(i), random);
      continue;
    }
    const Lines lines(block.axes, growing[parameter].back());
    const Entries kind = block.kind(growing[parameter].back());
    for (std::size_t line = 0; line < lines.count(); ++line) {
      if (kind == Entries::Plain || kind == Entries::Opaque || kind == Entries::Centred) {
        for (std::size_t i = 0; i < lines.length; ++i)
          slice_update({density, state, block.offset + lines.at(line, i), info}, width(line), random);
        continue;
      }
      AlongEntry along(density, state.point,
                       std::span(state.point).subspan(block.offset + lines.at(line, 0), lines.length), kind);
      for (std::size_t i = 0; i < lines.length; ++i)
        along.update(i, kind == Entries::Weights ? weight_width : width(line), state.log_density, info,
                     random);
    }
  }
  return info;
}

}  // namespace jrjc::family

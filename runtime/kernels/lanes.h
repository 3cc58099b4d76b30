#pragma once

// Short vectors, padded with zeros to whole blocks of four values. Beside a gradient of 40 ns, the start and
// the remainder of an ordinary vectorised loop would cost more than its body.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace jrjc {

inline constexpr std::size_t lane_count = 4;
using Lanes [[gnu::vector_size(lane_count * sizeof(double))]] = double;

inline double* values_of(Lanes* blocks) { return reinterpret_cast<double*>(blocks); }

[[gnu::always_inline]] inline double total(const Lanes& lanes) {
  return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

/// `values` is not empty.
inline void load(std::span<const double> values, Lanes* blocks) {
  blocks[(values.size() - 1) / lane_count] = Lanes{};
  std::ranges::copy(values, values_of(blocks));
}

inline void store(Lanes* blocks, std::span<double> values) {
  std::copy_n(values_of(blocks), values.size(), values.begin());
}

[[gnu::always_inline]] inline void copy_blocks(const Lanes* from, std::size_t count, Lanes* to) {
  for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
}

/// Hands out `count` vectors of `size` values from a block of memory, which it enlarges if need be. They hold
/// what the memory held, in their padding too.
class PaddedVectors {
 public:
  PaddedVectors(std::vector<double>& memory, std::size_t size, std::size_t count)
      : blocks_((size + lane_count - 1) / lane_count) {
    memory.resize(std::max(memory.size(), (blocks_ * count + 1) * lane_count));
    void* start = memory.data();
    std::size_t room = memory.size() * sizeof(double);
    next_ = static_cast<Lanes*>(std::align(sizeof(Lanes), sizeof(Lanes), start, room));
  }

  /// Of each vector.
  [[nodiscard]] std::size_t blocks() const { return blocks_; }
  Lanes* take(std::size_t count = 1) { return std::exchange(next_, next_ + blocks_ * count); }

 private:
  std::size_t blocks_;
  Lanes* next_;
};

}  // namespace jrjc

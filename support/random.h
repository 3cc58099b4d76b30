#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace jrjc {

/// A counter-based random stream (Philox4x64-10; Salmon, Moraes, Dror and Shaw 2011). Streams with different
/// `(seed, stream, substream)` are independent, and `position` is all the state that a checkpoint needs.
class Random {
 public:
  using result_type = std::uint64_t;

  Random(std::uint64_t seed, std::uint64_t stream, std::uint64_t substream = 0)
      : seed_(seed), stream_(stream), substream_(substream) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }

  result_type operator()() {
    if (position_ % block_size == 0) fill_block();
    return block_[position_++ % block_size];
  }

  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }
  double normal();
  double exponential();
  /// Gamma with unit scale.
  double gamma(double shape);
  /// Uniform on 0 to `count - 1`.
  std::size_t index(std::size_t count);

  /// How many words have been drawn.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  void seek(std::uint64_t position);

 private:
  static constexpr std::uint64_t block_size = 4;

  void fill_block();

  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t substream_;
  std::uint64_t position_ = 0;
  std::array<std::uint64_t, block_size> block_{};
};

}  // namespace jrjc

#include "support/random.h"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>

namespace jrjc {

double Random::normal() { return boost::random::normal_distribution<double>()(*this); }

double Random::exponential() { return boost::random::exponential_distribution<double>()(*this); }

double Random::gamma(double shape) { return boost::random::gamma_distribution<double>(shape)(*this); }

std::size_t Random::index(std::size_t count) {
  return boost::random::uniform_int_distribution<std::size_t>(0, count - 1)(*this);
}

void Random::seek(std::uint64_t position) {
  position_ = position;
  fill_block();
}

void Random::fill_block() {
  const auto product = [](std::uint64_t word, std::uint64_t multiplier) {
    const __uint128_t wide = __uint128_t{word} * multiplier;
    return std::array{static_cast<std::uint64_t>(wide >> 64), static_cast<std::uint64_t>(wide)};
  };
  std::array<std::uint64_t, block_size> words = {position_ / block_size, substream_, 0, 0};
  std::array key = {seed_, stream_};
  for (int round = 0; round < 10; ++round) {
    const auto [high_0, low_0] = product(words[0], 0xD2E7470EE14C6C93);
    const auto [high_2, low_2] = product(words[2], 0xCA5A826395121157);
    words = {high_2 ^ words[1] ^ key[0], low_2, high_0 ^ words[3] ^ key[1], low_0};
    key = {key[0] + 0x9E3779B97F4A7C15, key[1] + 0xBB67AE8584CAA73B};
  }
  block_ = words;
}

}  // namespace jrjc

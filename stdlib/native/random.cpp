#include "stdlib/native/random.h"

#include <Random123/philox.h>
#include <algorithm>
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
  const auto words = r123::Philox4x64()({{position_ / block_size, substream_, 0, 0}}, {{seed_, stream_}});
  std::ranges::copy(words.v, block_.begin());
}

}  // namespace jrjc

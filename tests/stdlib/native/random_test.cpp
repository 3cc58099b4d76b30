#include "support/random.h"

#include <doctest/doctest.h>

namespace jrjc {
namespace {

using Words = std::array<std::uint64_t, 4>;

Words next_words(Random& random) { return {random(), random(), random(), random()}; }

TEST_CASE("a stream has the words that Random123's Philox4x64-10 gives for its key and counter") {
  Random zero(0, 0);
  CHECK(next_words(zero) ==
        Words{0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b});
  Random other(12345, 2, 3);
  other.seek(20);
  CHECK(next_words(other) ==
        Words{0x92fe75c8d9c95c33, 0xbaa93d0902a80a33, 0x4993e2c60e224381, 0x30beff9b597a4bf8});
}

}  // namespace
}  // namespace jrjc

#include "support/x86_sha256.h"

#include <algorithm>
#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace jrjc {
namespace {

constexpr std::size_t block_size = 64;
using State = std::array<std::uint32_t, 8>;

/// The standard's constants: the first 32 bits after the point in a root of each of the first primes.
template <std::size_t Count, class Root>
std::array<std::uint32_t, Count> root_fractions(const Root& root) {
  std::array<std::uint32_t, Count> words{};
  int prime = 1;
  for (std::uint32_t& word : words) {
    ++prime;
    for (int divisor = 2; divisor * divisor <= prime; ++divisor) {
      if (prime % divisor != 0) continue;
      ++prime;
      divisor = 1;
    }
    word = static_cast<std::uint32_t>(static_cast<std::uint64_t>(std::ldexp(root(prime), 32)));
  }
  return words;
}

#ifdef __x86_64__
[[gnu::target("sha,sse4.1")]] void compress(State& state, std::string_view blocks) {
  static const auto constants = root_fractions<64>([](double x) { return std::cbrt(x); });
  const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
  auto& [a, b, c, d, e, f, g, h] = state;
  // The instructions hold the working variables in this order.
  std::array words = {f, e, b, a, h, g, d, c};
  auto* halves = reinterpret_cast<__m128i*>(words.data());
  __m128i abef = _mm_loadu_si128(halves);
  __m128i cdgh = _mm_loadu_si128(halves + 1);
  for (; !blocks.empty(); blocks.remove_prefix(block_size)) {
    const __m128i first_abef = abef;
    const __m128i first_cdgh = cdgh;
    // The last sixteen words of the message schedule.
    __m128i schedule[4];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < 16; ++i) {
      __m128i& next = schedule[i % 4];
      if (i < 4) {
        next = _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(blocks.data()) + i),
                                big_endian);
      } else {
        const __m128i last = schedule[(i + 3) % 4];
        next = _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(next, schedule[(i + 1) % 4]),
                                                  _mm_alignr_epi8(last, schedule[(i + 2) % 4], 4)),
                                    last);
      }
      const __m128i sum =
          _mm_add_epi32(next, _mm_loadu_si128(reinterpret_cast<const __m128i*>(constants.data()) + i));
      cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sum);
      abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(sum, sum));
    }
    abef = _mm_add_epi32(abef, first_abef);
    cdgh = _mm_add_epi32(cdgh, first_cdgh);
  }
  _mm_storeu_si128(halves, abef);
  _mm_storeu_si128(halves + 1, cdgh);
  state = {words[3], words[2], words[7], words[6], words[1], words[0], words[5], words[4]};
}
#else
void compress(State& /*state*/, std::string_view /*blocks*/) {}
#endif

}  // namespace

bool X86Sha256::is_supported() {
#ifdef __x86_64__
  return __builtin_cpu_supports("sha") && __builtin_cpu_supports("sse4.1");
#else
  return false;
#endif
}

X86Sha256::X86Sha256() : state_(root_fractions<8>([](double x) { return std::sqrt(x); })) {}

void X86Sha256::update(std::string_view bytes) {
  length_ += bytes.size();
  const std::size_t lacking = std::min(block_size - pending_.size(), bytes.size());
  pending_ += bytes.substr(0, lacking);
  if (pending_.size() < block_size) return;
  compress(state_, pending_);
  bytes.remove_prefix(lacking);
  const std::size_t whole = bytes.size() / block_size * block_size;
  compress(state_, bytes.substr(0, whole));
  pending_ = bytes.substr(whole);
}

std::array<std::uint8_t, 32> X86Sha256::result() const {
  std::string last = pending_ + '\x80';
  last.resize((last.size() + sizeof length_ + block_size - 1) / block_size * block_size - sizeof length_);
  for (int shift = 56; shift >= 0; shift -= 8) last += static_cast<char>(8 * length_ >> shift);
  State state = state_;
  compress(state, last);
  std::array<std::uint8_t, 32> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<std::uint8_t>(state[i / 4] >> (24 - 8 * (i % 4)));
  return bytes;
}

}  // namespace jrjc

#pragma once

// Vector code that is written once and compiled for each instruction set.

#include <cstdint>
#include <cstring>

#include "support/cpu.h"

namespace jrjc::native {

template <std::int64_t Lanes>
struct PacketOf {
  using Type [[gnu::vector_size(8 * Lanes)]] = double;
};
template <std::int64_t Lanes>
using Packet = typename PacketOf<Lanes>::Type;

// By reference, since the way to pass a wide vector depends on the instruction set.
template <class Vector>
[[gnu::always_inline]] inline void load(Vector& to, const double* from) {
  std::memcpy(&to, from, sizeof to);
}
template <class Vector>
[[gnu::always_inline]] inline void store(double* to, const Vector& from) {
  std::memcpy(to, &from, sizeof from);
}

/// Sets the first `count` lanes to zero. It may be negative, or more than there are.
template <class Vector>
[[gnu::always_inline]] inline void clear_first(Vector& x, std::int64_t count) {
  Vector numbers;
  for (std::size_t lane = 0; lane < sizeof x / sizeof(double); ++lane)
    numbers[lane] = static_cast<double>(lane);
  x = numbers >= static_cast<double>(count) ? x : Vector{};
}

#ifdef __x86_64__
template <class Kernel, class... Arguments>
[[gnu::target("avx512f,avx512vl,fma")]] auto run_avx512(Arguments... arguments) {
  return Kernel::template run<8>(arguments...);
}

template <class Kernel, class... Arguments>
[[gnu::target("avx2,fma")]] auto run_avx2(Arguments... arguments) {
  return Kernel::template run<4>(arguments...);
}
#endif

template <class Kernel, class... Arguments>
[[gnu::noinline]] auto run_baseline(Arguments... arguments) {
  return Kernel::template run<2>(arguments...);
}

/// `Kernel::run<Lanes>` with the widest vectors of this CPU. It, and all that it calls, must be always
/// inlined.
template <class Kernel, class... Arguments>
auto widest_version() {
#ifdef __x86_64__
  if (vector_level() == VectorLevel::Avx512) return run_avx512<Kernel, Arguments...>;
  if (vector_level() == VectorLevel::Avx2) return run_avx2<Kernel, Arguments...>;
#endif
  return run_baseline<Kernel, Arguments...>;
}

template <class Kernel, class... Arguments>
auto run_widest(const Arguments&... arguments) {
  return widest_version<Kernel, const Arguments&...>()(arguments...);
}

}  // namespace jrjc::native

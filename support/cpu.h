#pragma once

// What the processor that runs this can do.

#include <cstdint>
#include <string>

namespace jrjc {

/// Each level includes those before it.
enum class VectorLevel : std::uint8_t {
  /// Two doubles in a register, as every 64-bit processor has.
  Baseline,
  /// x86's AVX2 and FMA.
  Avx2,
  /// x86's AVX-512 F, DQ and VL.
  Avx512,
};

/// Cheap enough to ask before each call of a kernel.
inline VectorLevel vector_level() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return VectorLevel::Baseline;
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                 __builtin_cpu_supports("avx512vl")
             ? VectorLevel::Avx512
             : VectorLevel::Avx2;
#else
  return VectorLevel::Baseline;
#endif
}

/// The processor's model and features, as the operating system lists them.
std::string describe_processor();

}  // namespace jrjc

#pragma once

// The transcendental functions of generated vector code. Each takes a whole number of this CPU's widest
// registers, and works in place. No result depends on the other elements.

#include <cstdint>
#include <string_view>

namespace jrjc::native {

/// - `exp`, `expm1`, `log` and `log1p` are `void(double* values, std::int64_t count)`.
/// - `sin_and_cos` is `void(double* angles, std::int64_t count, double* cosines)`, and leaves the sines.
/// - `sum_of_logs` is `double(const double* values, std::int64_t count)`. It takes one logarithm, of their
///   product.
const void* find_vector_function(std::string_view name);

}  // namespace jrjc::native

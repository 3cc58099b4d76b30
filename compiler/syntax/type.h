#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace jrjc {

enum class BaseType : std::uint8_t {
  Void,
  Int,
  Real,
  Vector,
  RowVector,
  Matrix,
  Tuple,
  /// A string literal: an argument of `print` and its like, or of a library function.
  String,
  /// The name of a user function, as the argument of `reduce_sum` or a solver.
  Function,
  /// `T` in the signature of a `@generic` library function. Checked code never has it.
  Generic,
  /// Of an expression whose error has been reported.
  Invalid,
};

/// A type without sizes or constraints.
struct Type {
  BaseType base = BaseType::Invalid;
  int array_depth = 0;
  /// Of a tuple.
  std::vector<Type> slots;
  /// A complex scalar, vector or matrix is a tuple of its real and imaginary parts, which have one shape and
  /// are indexed together. What does not ask treats it as any tuple.
  bool is_complex = false;

  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_scalar() const {
    return array_depth == 0 && (base == BaseType::Int || base == BaseType::Real);
  }
};

inline bool is_plain_tuple(const Type& type) { return type.base == BaseType::Tuple && !type.is_complex; }

/// The complex type whose parts are of this real one, within the same arrays.
Type complex_of(const Type& part);
/// The reverse. Any type that is not complex is its own.
Type real_part(const Type& type);

/// An int, a real or a complex scalar.
inline bool is_number(const Type& type) { return real_part(type).is_scalar(); }

/// The indices that reach a scalar: the array's, and one for a vector or two for a matrix.
int rank(const Type& type);

/// Whether every value in it is an integer.
bool is_discrete(const Type& type);

/// As the user writes it: `array[,] real`.
std::string to_string(const Type& type);

}  // namespace jrjc

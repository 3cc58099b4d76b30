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

  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_scalar() const {
    return array_depth == 0 && (base == BaseType::Int || base == BaseType::Real);
  }
};

/// The indices that reach a scalar: the array's, and one for a vector or two for a matrix.
int rank(const Type& type);

/// Whether every value in it is an integer.
bool is_discrete(const Type& type);

/// As the user writes it: `array[,] real`.
std::string to_string(const Type& type);

}  // namespace jrjc

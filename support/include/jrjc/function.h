#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace jrjc {

/// An argument of a host function, valid during the call.
struct HostArgument {
  /// Array indices come first, the last varying fastest; each matrix is stored by columns. Integers are
  /// doubles too.
  std::span<const double> values;
  /// Array sizes, then a vector's length or a matrix's rows and columns. Empty for a scalar.
  std::span<const std::int64_t> shape;
  /// In `pullback`, one for each value, to be added to. Empty if no derivative in this argument is wanted.
  std::span<double> adjoints;
};

/// The definition of a function that a program declares without a body. Its result must depend on nothing but
/// its arguments, since calls are merged, moved and dropped. It is called from several threads at once.
/// Throwing `std::domain_error` rejects the point, as in Stan; any other exception reaches the caller.
struct HostFunction {
  using Arguments = std::span<const HostArgument>;

  /// It defines every overload of this name that has no body.
  std::string name;
  /// Writes the result, laid out like an argument.
  std::function<void(Arguments arguments, std::span<double> result)> value;
  /// Adds to each argument's adjoints the derivative of the sum of `result[i] * weights[i]`. Without it,
  /// asking for a gradient through the function is an error.
  std::function<void(Arguments arguments, std::span<const double> result, std::span<const double> weights)>
      pullback;
  /// For a result that is no scalar: writes its sizes.
  std::function<void(Arguments arguments, std::span<std::int64_t> shape)> shape;
  /// Checkpoints refuse a function whose revision has changed.
  std::string revision;
};

}  // namespace jrjc

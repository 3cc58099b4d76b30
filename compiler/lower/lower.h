#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/check/check.h"
#include "compiler/ir/ir.h"

namespace jrjc {

/// The functions that the runtime calls. The parameters of each are buffers of reals.
enum class Entry : std::uint8_t {
  /// Reads the data and runs transformed data.
  Setup,
  /// `(point)`: adds the log density to the target.
  Density,
  /// `(draw, point, whether to generate quantities)`.
  Draw,
  /// `(point)`: overwrites the coordinates of the parameters that the host supplies.
  Unconstrain,
  /// `(lower, upper, point)`.
  Bounds,
  /// `(gradient, point)`: the density, also adding to the gradient. Made from `Density` by differentiation.
  Gradient,
};
inline constexpr std::size_t entry_count = 6;

struct LoweringRequest {
  /// Besides `Setup`.
  std::vector<Entry> entries;
  std::vector<std::string> member_variables;
  /// Whether the density has the Jacobian of the parameters' constraints.
  bool jacobian = true;
  /// The value of an `int` of the data block, to be compiled in.
  std::function<std::int64_t(const ir::Input&)> integer;
};

/// A variable of the output, or a slot of one. Its sizes are scalar globals.
struct OutputVariable {
  enum class Block : std::uint8_t { Parameters, TransformedParameters, GeneratedQuantities };

  std::string name;
  Block block = Block::Parameters;
  bool is_integer = false;
  std::string type;
  bool is_constrained = false;
  Location location;
  std::vector<std::size_t> shape;
  /// Of a parameter. The slots of a tuple count theirs with the first.
  std::optional<std::size_t> coordinate_count;
  /// Whether a comparison or a rounding in the user's code depends on it.
  bool may_have_steps = false;
};

struct LoweredProgram {
  ir::Module module;
  std::array<std::optional<std::size_t>, entry_count> entries;
  std::vector<OutputVariable> variables;
  /// Whether transformed data draws random numbers.
  bool draws_data = false;

  [[nodiscard]] std::optional<std::size_t>& operator[](Entry entry) {
    return entries.at(static_cast<std::size_t>(entry));
  }
};

/// Lowers the program with every call inlined, except recursive ones and those that a solver makes.
LoweredProgram lower_program(const CheckedProgram& program, const LoweringRequest& request);

}  // namespace jrjc

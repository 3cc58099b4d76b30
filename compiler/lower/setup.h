#pragma once

#include <map>

#include "compiler/lower/declared.h"
#include "compiler/lower/lower.h"

namespace jrjc::lower {

/// A value that the setup function leaves for the others: a constant, or a scalar global.
struct SharedScalar {
  ir::Kind kind = ir::Kind::Int;
  std::optional<std::int64_t> constant;
  std::size_t global = 0;
};

/// A top-level variable as the setup function leaves it: its sizes, and if it is data its value.
struct SharedVariable {
  /// Its shape belongs to the setup function.
  Declared declared;
  std::vector<SharedScalar> shape;
  std::optional<SharedScalar> scalar;
  std::optional<std::size_t> buffer;
  std::vector<SharedVariable> slots;
};

struct Setup {
  std::vector<SharedVariable> data;
  /// Parameters, transformed parameters and generated quantities.
  std::map<std::string, SharedVariable> outputs;
};

/// Lowers `Entry::Setup` and lists the output variables.
Setup lower_setup(Unit& unit, const LoweringRequest& request, LoweredProgram& lowered);

/// The variable's sizes, in another function.
Declared import_sizes(Context& context, const SharedVariable& variable);
/// Makes the data and transformed data visible in another function.
void import_data(Context& context, const Setup& setup);

/// Registers a variable that the host supplies.
std::int64_t add_input(Context& context, const Declared& declared, ir::Stage stage);
void read_input(Context& context, std::int64_t input, const Operand& dense);

}  // namespace jrjc::lower

#pragma once

// How the density depends on each parameter, which tells a search where other modes can be.

#include <cstdint>
#include <map>
#include <string>

#include "compiler/check/check.h"

namespace jrjc {

/// From the plainest to the most awkward.
enum class Shape : std::uint8_t {
  /// It reaches only log-concave densities, and linearly. If all parameters do, there is one mode.
  Linear,
  /// It reaches scales, constraints or monotone functions. Other modes are few and wide, as where a prior
  /// conflicts with the data.
  Smooth,
  /// It reaches a mixture, a step, a heavy-tailed likelihood or a product whose signs are free.
  Rugged,
  /// It reaches a periodic function or places a bump, so modes may be very many and very narrow.
  Spiky,
};

struct ParameterShape {
  Shape shape = Shape::Linear;
  /// Whether it sets a density's spread or weight, along which the log density is far from quadratic.
  bool is_scale = false;
};

struct ProgramShape {
  std::map<std::string, ParameterShape, std::less<>> parameters;
  /// Whether the density calls a solver, whose time has no bound far out in the prior.
  bool has_solver = false;

  /// That of the most awkward parameter.
  [[nodiscard]] Shape worst() const;
};

/// A function that it does not know is taken to be rugged.
ProgramShape shape_of(const CheckedProgram& program);

}  // namespace jrjc

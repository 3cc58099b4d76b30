#pragma once

// One direction of a `map` transition, as the user wrote it.
//
// The state at one end of the move is its slots: the model's parameters on the constrained scale, and then
// the draws of the direction that leaves it. A direction takes the source's state to the destination's.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/syntax/fragments.h"

namespace jrjc::maps {

struct Slot {
  std::string name;
  /// Without constraints.
  Type type;
  /// Of a draw.
  std::optional<syntax::ParsedDraw> draw;
  std::string draw_text;
};

/// Empty unless the text draws an `int`, a `real` or a `vector[n]`.
std::optional<Slot> read_draw(const syntax::Fragment& fragment);

struct Definition {
  Location location;
  /// The file of functions, and its path as it was written.
  syntax::ParsedProgram functions;
  std::string functions_path;
  /// The integers that pick a family's member, and the declarations of other data.
  std::vector<std::string> member_variables;
  std::vector<syntax::Fragment> data;

  std::vector<Slot> source, destination;
  std::vector<syntax::Fragment> statements;
  /// By the destination's slots. One that is left out takes the value of its namesake.
  std::map<std::string, syntax::Fragment> values;
};

}  // namespace jrjc::maps

#pragma once

// The Stan programs that carry out one direction of a `map` transition.
//
// The state at one end of the move is its slots, which are the model's parameters and then the direction's
// draws, laid flat as in a draw. Sizes differ between a family's members, so the programs take them as the
// member variables `jrjc_from` and `jrjc_to`: see `slot_table`.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/manifest/json_node.h"
#include "runtime/model/model.h"

namespace jrjc {

struct MapSlot {
  std::string name;
  /// `int`, `real`, `vector`, `row_vector` or `matrix`.
  std::string base;
  std::size_t array_rank = 0;
  /// Of a draw: its type, distribution and arguments as they were written.
  std::string type, distribution, arguments;

  [[nodiscard]] bool is_draw() const { return !distribution.empty(); }
};

/// The slots of a direction whose source has `parameters`.
std::vector<MapSlot> read_slots(const JsonNode& direction, std::span<const Variable> parameters);

/// The number of values, and then for each variable its offset, its shape, and for an integer a place for its
/// value.
std::vector<std::int64_t> slot_table(std::span<const Variable> variables);

/// What both programs start with.
struct MapPrelude {
  /// For `#include`, or empty.
  std::string functions;
  /// Declarations, each with its semicolon.
  std::string data;
};

/// Its point is the source's parameters, and its last generated quantities are the draws. It takes only
/// `jrjc_from`, for the parameters alone.
std::string drawing_program(const MapPrelude& prelude, std::span<const MapSlot> from);

/// Its point is the source's state and then weights: one for each value of the destination's state, and one
/// for the log density of the source's draws. Its log density is the weighted sum, so its gradient has both
/// those values and the derivatives of whichever has the weight 1.
std::string mapping_program(const MapPrelude& prelude, const JsonNode& direction,
                            std::span<const MapSlot> from, std::span<const MapSlot> to);

}  // namespace jrjc

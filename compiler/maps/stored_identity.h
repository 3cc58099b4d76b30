#pragma once

#include <string>
#include <vector>

#include "compiler/maps/check_map.h"

namespace jrjc::maps {

/// The digests by which checkpoints know a direction: one of its map, and one of its draws if it has any.
std::vector<std::string> stored_identity(const Definition& definition, const CheckedMap& map);

}  // namespace jrjc::maps

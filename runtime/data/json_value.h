#pragma once

#include <memory>

#include "runtime/data/bound_value.h"
#include "runtime/data/json_reader.h"

namespace jrjc {

/// A value in Stan's JSON format, where a tuple is an object with the keys "1", "2" and so on.
std::shared_ptr<const BoundValue> make_json_value(std::shared_ptr<const JsonArray> array);

}  // namespace jrjc

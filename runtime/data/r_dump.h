#pragma once

// Stan's R dump format, and the forms that R's own `dump` adds to it.

#include <istream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/data/bound_value.h"

namespace jrjc {

/// Whether `text` starts with an assignment to a name.
bool starts_as_r_dump(std::string_view text);

/// The variables in the order written. Throws InputError for bad syntax. A value that is not an array of
/// numbers is refused only when it is read.
std::vector<std::pair<std::string, std::shared_ptr<const BoundValue>>> read_r_dump(std::istream& input,
                                                                                   const std::string& origin);

}  // namespace jrjc

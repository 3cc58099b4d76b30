#pragma once

#include <string_view>

namespace jrjc::native {

/// As `find_vector_function`, for those that are quicker by tables on this CPU. Null for the others.
const void* find_table_function(std::string_view name);

}  // namespace jrjc::native

#pragma once

#include <istream>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/table_options.h"

namespace jrjc {

/// A column of labels, as the position of each among `levels`, from 1. The levels are never taken from the
/// file, since one that lacked a level would shift the others. Throws InputError for a label that is no
/// level.
std::vector<double> read_factor(std::istream& input, const std::string& origin, const std::string& header,
                                std::span<const std::string> levels, const TableOptions& options);

}  // namespace jrjc

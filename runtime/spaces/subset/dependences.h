#pragma once

#include <span>
#include <vector>

#include "runtime/spaces/subset/expansion.h"

namespace jrjc::family {

/// For each term of the `open` candidates: its candidate, and then the others that best reproduce it given
/// the `forced` ones, in the order of forward selection. These are the sparse directions in which H is small.
/// The data may favour one although no candidate of it helps alone.
std::vector<std::vector<Candidate>> find_dependences(const Expansion& expansion,
                                                     std::span<const Candidate> forced,
                                                     std::span<const Candidate> open);

}  // namespace jrjc::family

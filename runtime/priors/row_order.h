#pragma once

// Two responses with few distinct values often have the same tally by chance. Their order tells them apart.

#include <string>

#include "runtime/priors/observations.h"
#include "runtime/priors/subject.h"

namespace jrjc::priors {

/// Given that their tallies agree: whether they are in the same order, could hardly agree by chance, go with
/// the same values of another column of the data, or were both named by the user.
bool are_same_rows(const Subject& first, const Observations& of_first, const Subject& second,
                   const Observations& of_second);

/// Of the order of those whose tally could agree by chance. Empty if there are none, or the user named them.
std::string order_digest(const Observations& observations);

}  // namespace jrjc::priors

#pragma once

#include <functional>

#include "runtime/model/model.h"
#include "runtime/search/problem.h"

namespace jrjc {

/// The most components that the model's density treats alike, by exchanging and rotating entries along axes
/// of one length at a few points near those of `start`.
search::Symmetry find_symmetry(Evaluator& evaluator, const std::function<State(Random&)>& start);

}  // namespace jrjc

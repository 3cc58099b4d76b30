#pragma once

#include <span>

#include "runtime/spaces/space.h"

namespace jrjc {

/// The programs of one target without their likelihoods. A note gives the lines that were switched off.
std::vector<std::shared_ptr<const CheckedProgram>> priors_alone(
    std::span<const std::shared_ptr<const CheckedProgram>> programs,
    std::vector<std::string> member_variables, const SpaceOptions& options);

}  // namespace jrjc

#pragma once

#include <span>

#include "compiler/audit/findings.h"

namespace jrjc::audit {

/// Puts the probe's answers into the plans, measures the masses that have no formula, and sets the program's
/// constants against what is missing. `restrictions` are those that do reject some values.
PriorFindings settle(const DensityTerms& density, const PriorTerms& sorted,
                     std::span<const ParameterPlan> plans, std::span<const double> answers,
                     std::span<const Restriction* const> restrictions, const Measure& measure);

}  // namespace jrjc::audit

#pragma once

#include <span>
#include <vector>

namespace jrjc::loo {

/// The weights of the mixture of the models that has the highest leave-one-out log score (Yao, Vehtari,
/// Simpson and Gelman 2018). Each model has a log predictive density for each of the same observations.
std::vector<double> stacking_weights(std::span<const std::vector<double>> log_densities);

}  // namespace jrjc::loo

#pragma once

#include "runtime/kernels/draw_window.h"
#include "runtime/kernels/kernel.h"
#include "runtime/kernels/metric.h"

namespace jrjc {

/// The metric that brings the window's draws and gradients closest to those of a standard normal, in Fisher
/// divergence (Seyboldt, Carlson and Carpenter, "Preconditioning Hamiltonian Monte Carlo by minimizing Fisher
/// divergence"). For a normal posterior it is exact however few the draws. `Auto` keeps only the correlations
/// that stand out from the noise, in the cheapest form that holds them. A coordinate that the window says
/// nothing about keeps its `previous` scale.
Metric fit_metric(const DrawWindow& window, MetricKind kind, const Metric& previous);

/// The covariance of the window's draws, as a metric, with `previous` counting for `previous_share` of it.
Metric fit_covariance(const DrawWindow& window, const Metric& previous, double previous_share);

}  // namespace jrjc

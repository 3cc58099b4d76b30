#include "runtime/kernels/kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "jrjc/error.h"
#include "runtime/kernels/kernel_makers.h"

namespace jrjc {
namespace {

// In the order of the enumerators.
constexpr std::array<std::string_view, 5> kernel_names{"auto", "nuts", "rw", "window", "gibbs"};
constexpr std::array<std::string_view, 5> metric_names{"auto", "unit", "diag", "low-rank", "dense"};

constexpr int deepest_tree = 30;

template <class Kind>
Kind parse(std::span<const std::string_view> names, std::string_view flag, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError(fmt::format("{} is '{}', but must be one of {}", flag, name, fmt::join(names, ", ")));
  }
  return static_cast<Kind>(found - names.begin());
}

void require(bool holds, std::string_view flag, double value, std::string_view rule) {
  if (!holds) throw InputError(fmt::format("{} is {}, but must be {}", flag, value, rule));
}

void require_rate(std::string_view flag, double value) {
  require(value > 0 && value < 1, flag, value, "between 0 and 1");
}

void require_positive(std::string_view flag, double value) {
  require(value > 0 && std::isfinite(value), flag, value, "a positive number");
}

}  // namespace

KernelKind parse_kernel_kind(const std::string& name) {
  return parse<KernelKind>(kernel_names, "--sampler", name);
}

MetricKind parse_metric_kind(const std::string& name) {
  const bool as_in_stan = name == "unit_e" || name == "diag_e" || name == "dense_e";
  return parse<MetricKind>(metric_names, "--metric", as_in_stan ? name.substr(0, name.size() - 2) : name);
}

std::string to_string(KernelKind kind) {
  return std::string(kernel_names.at(static_cast<std::size_t>(kind)));
}

std::string to_string(MetricKind kind) {
  return std::string(metric_names.at(static_cast<std::size_t>(kind)));
}

void validate(const KernelSettings& settings) {
  require_rate("--target-accept", settings.target_accept);
  require(settings.max_depth >= 1 && settings.max_depth <= deepest_tree, "--max-depth", settings.max_depth,
          fmt::format("from 1 to {}", deepest_tree));
  require_positive("--step-size", settings.step_size);
  require_positive("--within-scale", settings.within_scale);
  require_rate("--within-target-accept", settings.within_target_accept);
  if (settings.width != 0) require_positive("--width", settings.width);
}

std::string describe(const KernelSettings& settings) {
  std::string kind = "sampler=" + to_string(settings.kind);
  switch (settings.kind) {
    case KernelKind::Gibbs: return kind;
    case KernelKind::Window: return fmt::format("{} width={}", kind, settings.width);
    case KernelKind::RandomWalk:
      return fmt::format("{} within-scale={} within-target-accept={}", kind, settings.within_scale,
                         settings.within_target_accept);
    default:
      return fmt::format("{} target-accept={} max-depth={} step-size={} metric={}", kind,
                         settings.target_accept, settings.max_depth, settings.step_size,
                         to_string(settings.metric));
  }
}

KernelNeeds needs(const KernelSettings& settings) {
  const bool gradient = settings.kind == KernelKind::Auto || settings.kind == KernelKind::Nuts;
  return {.value = !gradient, .gradient = gradient, .bounds = settings.kind == KernelKind::Window};
}

std::unique_ptr<Kernel> make_kernel(Density& density, const KernelSettings& settings) {
  validate(settings);
  switch (settings.kind) {
    case KernelKind::RandomWalk: return make_random_walk_kernel(density, settings, 1);
    case KernelKind::Window: return make_window_kernel(density, settings);
    case KernelKind::Gibbs: return make_gibbs_kernel(density);
    case KernelKind::Auto: return make_mixed_kernel(density, settings);
    default: return make_nuts_kernel(density, settings);
  }
}

std::unique_ptr<Kernel> make_sweeping_kernel(Density& density, const KernelSettings& settings) {
  return settings.kind == KernelKind::RandomWalk
             ? make_random_walk_kernel(density, settings, 2 * density.dimension())
             : make_kernel(density, settings);
}

}  // namespace jrjc

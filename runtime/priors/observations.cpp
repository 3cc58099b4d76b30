#include "runtime/priors/observations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace jrjc::priors {
namespace {

struct ObservationSettings {
  /// Files hold as few as 15 digits.
  double rounding = 1e-12;
  /// Weights are derivatives, which have more error.
  double weight_tolerance = 1e-6;
  /// A line through fewer distinct values than this proves nothing.
  std::size_t least_for_a_line = 4;
  /// Of a transformed value, as a share of the range. Within a program it differs from ours by rounding
  /// alone. Outside, it may have been saved with four digits.
  double inside_tolerance = 1e-9;
  double outside_tolerance = 2e-4;
  /// Of a limit of censoring, relative to its size, once such a transformation is undone.
  double limit_tolerance = 1e-3;
};
constexpr ObservationSettings settings;

struct Link {
  const char* name;
  double (*value)(double);
  double (*slope)(double);
  double (*inverse)(double);
};

constexpr std::array links{
    Link{"a multiple", [](double y) { return y; }, [](double /*y*/) { return 1.0; },
         [](double z) { return z; }},
    Link{"the logarithm", [](double y) { return std::log(y); }, [](double y) { return 1 / y; },
         [](double z) { return std::exp(z); }},
    Link{"log1p", [](double y) { return std::log1p(y); }, [](double y) { return 1 / (1 + y); },
         [](double z) { return std::expm1(z); }},
    Link{"the square root", [](double y) { return std::sqrt(y); },
         [](double y) { return 0.5 / std::sqrt(y); }, [](double z) { return z * z; }},
    Link{"the logit", [](double y) { return std::log(y / (1 - y)); },
         [](double y) { return 1 / (y * (1 - y)); }, [](double z) { return 1 / (1 + std::exp(-z)); }},
    Link{"the reciprocal", [](double y) { return 1 / y; }, [](double y) { return -1 / (y * y); },
         [](double z) { return 1 / z; }},
};

double total_weight(std::span<const Observation> values) {
  double total = 0;
  for (const Observation& each : values) total += each.weight;
  return total;
}

bool is_close(double a, double b, double tolerance) {
  return a == b || std::abs(a - b) <= tolerance * std::max(std::abs(a), std::abs(b));
}

struct Fit {
  /// The largest, as a share of the image's range.
  double residual = 0;
  Transformation transformation;
};

/// Of the line from the link of the first and last value to their images.
std::optional<Fit> fit(const Link& link, std::span<const Observation> source,
                       std::span<const Observation> image) {
  const double start = link.value(source.front().value);
  const double range = image.back().value - image.front().value;
  const bool has_line = source.size() >= settings.least_for_a_line;
  const double slope = has_line ? range / (link.value(source.back().value) - start) : 1;
  const double shift = has_line ? image.front().value - slope * start : 0;
  const auto inverse = [=](double value) { return link.inverse((value - shift) / slope); };
  Fit found{.transformation = {link.name, 0, inverse, slope * link.slope(source.front().value) > 0}};
  double& log_jacobian = found.transformation.log_jacobian;
  for (std::size_t i = 0; i < source.size(); ++i) {
    const double residual = std::abs(shift + slope * link.value(source[i].value) - image[i].value);
    if (!source[i].has_density || !image[i].has_density || !std::isfinite(residual) ||
        !is_close(source[i].weight, image[i].weight, settings.weight_tolerance)) {
      return std::nullopt;
    }
    found.residual =
        std::max(found.residual, residual / (has_line ? std::abs(range) : 1 + std::abs(image[i].value)));
    log_jacobian += source[i].weight * std::log(std::abs(slope * link.slope(source[i].value)));
  }
  return std::isfinite(log_jacobian) ? std::optional(found) : std::nullopt;
}

/// Categories counted from 0 in one model and from 1 in another.
bool is_shifted(std::span<const Observation> source, std::span<const Observation> image) {
  const double shift = image.front().value - source.front().value;
  return std::ranges::equal(source, image, [&](const Observation& from, const Observation& to) {
    return !from.has_density && !to.has_density && to.value - from.value == shift &&
           is_close(from.weight, to.weight, settings.weight_tolerance);
  });
}

}  // namespace

double Censoring::count() const { return total_weight(above) + total_weight(below); }

Censoring Censoring::undone(const Transformation& transformation) const {
  Censoring result = transformation.is_increasing ? *this : Censoring{below, above};
  for (std::vector<Observation>* limits : {&result.above, &result.below}) {
    for (Observation& limit : *limits) limit.value = transformation.inverse(limit.value);
  }
  return result;
}

bool Censoring::is_like(const Censoring& other) const {
  const auto are_like = [](const std::vector<Observation>& first, const std::vector<Observation>& second) {
    return std::ranges::equal(tally(first), tally(second), [](const Observation& a, const Observation& b) {
      return (is_close(a.value, b.value, settings.limit_tolerance) ||
              std::abs(a.value - b.value) < settings.inside_tolerance) &&
             is_close(a.weight, b.weight, settings.weight_tolerance);
    });
  };
  return are_like(above, other.above) && are_like(below, other.below);
}

double Observations::count() const { return total_weight(values); }

std::string Observations::description() const {
  std::string text = fmt::format("{:.10g} value{}", count(), count() == 1 ? "" : "s");
  if (!variables.empty()) text += fmt::format(" of '{}'", fmt::join(variables, "', '"));
  return text;
}

std::vector<Observation> tally(std::vector<Observation> values) {
  std::erase_if(values, [](const Observation& each) { return std::isnan(each.value); });
  std::ranges::sort(values, {},
                    [](const Observation& each) { return std::pair(each.value, each.has_density); });
  std::vector<Observation> distinct;
  for (const Observation& each : values) {
    if (distinct.empty() || !is_close(distinct.back().value, each.value, settings.rounding) ||
        distinct.back().has_density != each.has_density) {
      distinct.push_back(each);
    } else {
      distinct.back().weight += each.weight;
    }
  }
  std::erase_if(distinct,
                [](const Observation& each) { return std::abs(each.weight) < settings.weight_tolerance; });
  return distinct;
}

std::vector<Observation> tally(std::span<const double> values) {
  std::vector<Observation> observations;
  observations.reserve(values.size());
  for (const double value : values) observations.push_back({value});
  return tally(std::move(observations));
}

bool are_same(std::span<const Observation> first, std::span<const Observation> second, bool ignores_kind) {
  return std::ranges::equal(first, second, [&](const Observation& a, const Observation& b) {
    return is_close(a.value, b.value, settings.rounding) &&
           is_close(a.weight, b.weight, settings.weight_tolerance) &&
           (ignores_kind || a.has_density == b.has_density);
  });
}

std::optional<Transformation> find_transformation(std::span<const Observation> source,
                                                  std::span<const Observation> image, bool is_outside) {
  if (source.size() != image.size() || source.empty()) return std::nullopt;
  if (is_shifted(source, image)) {
    const double shift = image.front().value - source.front().value;
    return Transformation{"a relabelling", 0, [=](double value) { return value - shift; }};
  }
  double tolerance = is_outside ? settings.outside_tolerance : settings.inside_tolerance;
  const std::vector<Observation> reversed(image.rbegin(), image.rend());
  std::optional<Transformation> best;
  for (const Link& link : links) {
    for (const std::span<const Observation> order : {image, std::span(reversed)}) {
      const std::optional<Fit> found = fit(link, source, order);
      if (!found || found->residual >= tolerance) continue;
      tolerance = found->residual;
      best = found->transformation;
    }
  }
  return best;
}

}  // namespace jrjc::priors

#pragma once

// What the audit finds of one model's prior. docs/priors.md gives the rules.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/audit/plan.h"

namespace jrjc::audit {

/// Two log masses that differ by less are equal.
inline constexpr double tolerance = 1e-6;

/// Parameters whose prior has no formula for its mass, with all that it is conditional on.
struct Group {
  Names parameters;
  std::vector<const Term*> terms;
  std::vector<const Restriction*> restrictions;
  /// Priors that bounds cut and that nothing else in the group depends on. Their probabilities stand in for
  /// them, and their parameters are not integrated over.
  std::vector<const Loss*> integrated;
};

struct Measurement {
  double log_mass = 0;
  double error = 0;
  /// If there is no number: why, to follow "its mass ".
  std::string failure;
};
using Measure = std::function<Measurement(const Group&)>;

/// The mass of one parameter's prior, after the program's own corrections.
struct Finding {
  enum class Mass : std::uint8_t {
    One,
    Exact,
    /// One parameter of a group has the mass of all.
    Measured,
    Infinite,
    /// It can only cancel.
    Unknown,
  };

  std::string parameter;
  Mass mass = Mass::Unknown;
  /// What is divided out. It is finite, whatever the rest of the mass is.
  double log_mass = 0;
  double error = 0;
  /// The number of its elements that are unbounded and have no prior.
  double flat_elements = 0;
  Location location;
  std::string reason;
  /// Of a flat prior: a statement to add.
  std::string remedy;
  /// Of the parameter that speaks for a group.
  std::optional<Group> group;
};

struct PriorFindings {
  std::vector<Finding> parameters;
  /// The sum of the constant terms that correct no prior, which may be NaN, and the first of them.
  double unexplained = 0;
  Location unexplained_at;
  /// A parameter whose mass no term of the program corrects.
  std::optional<std::size_t> uncorrected;
  /// The number of censored observations that parameters stand for.
  double censored = 0;
};

}  // namespace jrjc::audit

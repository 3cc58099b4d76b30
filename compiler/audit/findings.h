#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/audit/report.h"

namespace jrjc::audit {

/// Two log masses that differ by less are equal.
inline constexpr double tolerance = 1e-6;

/// The mass of one parameter's prior, after the program's own corrections.
struct Finding {
  enum class Mass : std::uint8_t {
    One,
    /// `exp(amount)`.
    Known,
    /// `exp(amount)` times a number below one that depends on other parameters.
    Reduced,
    /// Flat in `amount` unbounded dimensions.
    Infinite,
    Unknown,
  };

  std::string parameter;
  Mass mass = Mass::Unknown;
  double amount = 0;
  /// For a mass that is not a number: equal in two models only if the mass is.
  std::string identity;
  Location location;
  std::string reason, remedy;
};

/// How a model's likelihood takes one variable of its data.
struct Observation {
  /// What is done to it that needs a Jacobian, such as `log of `. Absent unless it has a continuous density.
  std::optional<std::string> transformation;
  /// The number of its elements that get no distribution. NaN if unknown.
  double omitted = 0;
  Location location;
};

/// Of a listed model, or of one member of a family.
struct ModelFindings {
  std::string model;
  /// Such as `K=3`. Empty for a listed model.
  std::string member;
  std::vector<Finding> parameters;
  /// The sum of the constant terms that correct no prior and may not belong to the likelihood. NaN if
  /// unknown.
  double unexplained = 0;
  std::map<std::string, Observation> observations;
  /// Whether those are provably the whole of its likelihood.
  bool has_all_observations = false;

  /// For a message.
  [[nodiscard]] std::string label() const { return member.empty() ? "'" + model + "'" : member; }
};

/// Compares the models of a space. The members of a family give one verdict for each parameter.
PriorReport compare(std::span<const ModelFindings> models);

}  // namespace jrjc::audit

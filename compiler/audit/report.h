#pragma once

// What the prior audit concludes about a model space. docs/priors.md gives the rules.

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/syntax/source.h"

namespace jrjc {

struct PriorVerdict {
  enum class Kind : std::uint8_t {
    /// Its prior provably integrates to one.
    Normalised,
    /// It may not, but every model is off by the same factor.
    Cancelling,
    Undecidable,
    /// It provably does not, and the models are off by different factors.
    Refused,
  };

  std::string model;
  std::string parameter;
  Kind kind = Kind::Undecidable;
  /// Of the prior, or of the declaration if there is none.
  Location location;
  std::string reason;
  /// Lines that say what to write, each after a line end.
  std::string remedy;
};

struct PriorReport {
  enum class Evidence : std::uint8_t { Exact, UpToSharedConstant, Unverified };

  /// By model, in order of declaration.
  std::vector<PriorVerdict> parameters;
  /// How the log evidences are to be marked.
  Evidence evidence = Evidence::Exact;
  /// Located sentences on data that the models seem to describe differently.
  std::vector<std::string> mismatches;
};

/// Throws InputError with a located message for each refused parameter, if there is one.
void throw_refusals(const PriorReport& report);

/// A listing of every parameter with its verdict and reason, each line ended.
std::string to_string(const PriorReport& report);

/// For a run's summary: one line for each parameter that is not decidable.
std::vector<std::string> prior_warnings(const PriorReport& report);

}  // namespace jrjc

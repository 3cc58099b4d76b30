#pragma once

// How to learn what a likelihood describes, and whether it is normalised.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/terms/classify.h"
#include "jrjc/function.h"

namespace jrjc::audit {

struct LikelihoodPlan {
  /// Terms that meet the observations only in the library's probability functions, and terms free of
  /// parameters. To integrate them, it is enough to put 1 in place of each probability.
  std::vector<const Term*> listed;
  /// The rest, which must be summed or integrated over `variables`, or else over one of the density's
  /// `candidates`.
  std::vector<const Term*> integrated;
  Names variables;
  /// Terms that may be the rest of those.
  std::vector<const Term*> loose;
  /// Whether the variate of a listed density is computed from the data, not just selected from them.
  bool transforms = false;
  /// Whether one has parameters in place of missing values.
  bool has_missing = false;
  /// Whether a term has a mean, a maximum or the like of the data.
  bool has_statistics = false;
};

/// With `integrates_all`, no term with a variate in the `data` block is listed.
LikelihoodPlan plan_likelihood(const DensityTerms& density, bool integrates_all);

/// Where each term gives all of one data variable one of the library's densities: the variables, each with
/// whether its density is continuous.
std::optional<std::vector<std::pair<std::string_view, bool>>> as_plain(const DensityTerms& density);

/// What a call of `note` in a listing program is about.
enum class Tag : std::uint8_t { Density, Mass, Event, Constant };

/// A program with one more coordinate, `anchor`, in which each probability of data in `terms` has become
/// `note(tag, variate, copies, anchor)`, and each term free of parameters `note(Constant, term, 1, anchor)`.
/// The derivative of the density in a note is then how often that observation counts.
std::shared_ptr<const CheckedProgram> listing_program(const DensityTerms& density,
                                                      std::span<const Term* const> terms, HostFunction note);

/// What follows the name of a variable of the data where it is a parameter of a varied program, and the names
/// of the generated quantities that give its bounds and the scalars that may end its support.
inline constexpr const char* varied_suffix = "@varied";
inline constexpr const char* lower_suffix = "@lower";
inline constexpr const char* upper_suffix = "@upper";
inline constexpr const char* edge_suffix = "@edge";

/// The pointwise program of the plan's integrated terms, with its loose ones apart, in which `variables` are
/// further parameters. With `holds_statistics`, their means, ranges and so on stay those of the data.
std::shared_ptr<const CheckedProgram> varied_program(const DensityTerms& density, const LikelihoodPlan& plan,
                                                     const Names& variables, bool holds_statistics);

}  // namespace jrjc::audit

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
  /// Transformed data that are variates of those terms, and may be the observations in place of `variables`.
  Names derived;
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

/// Where each term gives all of a data variable of its own one of the library's densities, and none is given
/// itself: the variables, each with whether its density is continuous.
std::optional<std::vector<std::pair<std::string_view, bool>>> as_plain(const DensityTerms& density);

/// Whether a density of the library is one of a vector whose sum is given.
bool is_given_total(const ast::Call& density);

/// What a call of `note` in a listing program is about.
struct Site {
  /// `Above` and `Below` are the probabilities of lying on that side of the values. An interval is `Below`
  /// its end, and has a `Start` too, which is no probability.
  enum class Kind : std::uint8_t { Density, Mass, Above, Below, Start, Constant };

  Kind kind = Kind::Density;
  /// Whether it is a term of its own, and no component of a mixture, and has the data as they are.
  bool is_factor = false;
  /// Whether its distribution takes the sum of the values as given, as a multinomial does.
  bool is_given_total = false;
};

struct ListingProgram {
  std::shared_ptr<const CheckedProgram> program;
  std::vector<Site> sites;
};

/// A program with one more coordinate, `anchor`, in which each probability of data in `terms` has become
/// `note(site, variate, copies, anchor)`, and each term free of parameters `note(site, term, 1, anchor)`.
/// The derivative of the density in a note is then how often that observation counts.
ListingProgram listing_program(const DensityTerms& density, std::span<const Term* const> terms,
                               HostFunction note);

/// What follows the name of a variable of the data in a varied program: where it is a parameter, and in the
/// generated quantities that give its observed values, its bounds, and the scalars that may end its support.
inline constexpr const char* varied_suffix = "@varied";
inline constexpr const char* observed_suffix = "@observed";
inline constexpr const char* lower_suffix = "@lower";
inline constexpr const char* upper_suffix = "@upper";
inline constexpr const char* edge_suffix = "@edge";

/// The pointwise program of the plan's integrated terms, with its loose ones apart. Its parameters are
/// followed by a switch and by values for `variables`, which stand in for the data unless the switch is zero.
/// With `holds_statistics`, their means, ranges and so on stay those of the data.
std::shared_ptr<const CheckedProgram> varied_program(const DensityTerms& density, const LikelihoodPlan& plan,
                                                     const Names& variables, bool holds_statistics);

/// What a call of `note` in a tracing program has for its values.
enum class Traced : std::uint8_t { Variate, Argument, ElementwiseArgument };

/// A varied program of `terms` in which each probability has become a chain of calls `note(traced, values,
/// 1, inner)`. The outermost has the variate, and the others its arguments. The innermost `inner` is -1.
std::shared_ptr<const CheckedProgram> tracing_program(const DensityTerms& density,
                                                      std::span<const Term* const> terms,
                                                      const Names& variables, HostFunction note);

}  // namespace jrjc::audit

#pragma once

#include <optional>
#include <span>

#include "runtime/priors/conditioning.h"
#include "runtime/priors/observations.h"
#include "runtime/priors/subject.h"

namespace jrjc::priors {

struct Listing {
  Observations observations;
  /// The log of the terms' integral over the observations, without `constant`.
  double log_mass = 0;
  /// The sum of the terms that have no parameters.
  double constant = 0;
};

/// Terms that meet the observations only in the library's probability functions. Each of those integrates to
/// one, so the terms are integrated by putting 1 in their place.
class ListedLikelihood {
 public:
  ListedLikelihood(const Subject& subject, std::span<const Term* const> terms);

  /// For the subject's member. Empty if the terms do not weigh the probabilities as a likelihood does,
  /// or give an observation two distributions, or one that depends on itself.
  /// With `has_missing`, values that change with the parameters are no observations.
  std::optional<Listing> read(bool has_missing);
  /// Whether a reading changes the observations one at a time.
  [[nodiscard]] bool is_costly() const { return conditioning_.has_value(); }

 private:
  struct Notes;

  std::optional<Listing> read_at(Evaluator& evaluator, std::vector<double> point);
  [[nodiscard]] bool counts_twice() const;

  const Subject& subject_;
  std::shared_ptr<Notes> notes_;
  std::shared_ptr<const Model> model_;
  std::optional<Conditioning> conditioning_;
};

}  // namespace jrjc::priors

#pragma once

#include <memory>
#include <span>

#include "runtime/priors/subject.h"

namespace jrjc::priors {

/// Which observations the library's densities take as given for which, as found by changing them one at a
/// time. Their product is normalised if that has no circle, as in an autoregression.
class Conditioning {
 public:
  /// `variables` are the terms' `circular_variables`.
  Conditioning(const Subject& subject, std::span<const Term* const> terms, Names variables);

  /// For the subject's member.
  [[nodiscard]] bool may_have_circle() const;

 private:
  struct Trace;

  const Subject& subject_;
  Names variables_;
  std::shared_ptr<Trace> trace_;
  std::shared_ptr<const Model> model_;
};

}  // namespace jrjc::priors

#pragma once

#include <optional>

#include "runtime/priors/findings.h"
#include "runtime/priors/listed_likelihood.h"
#include "runtime/priors/written_likelihood.h"

namespace jrjc::priors {

/// What is known of a likelihood, before the program's constants are set against it.
struct LikelihoodFindings {
  struct Alternative {
    std::shared_ptr<const Observations> observations;
    double log_mass = 0;
  };
  /// The likeliest first.
  std::vector<Alternative> alternatives;
  /// The terms that have observations and no parameters.
  double constant = 0;
  bool may_have_jacobian = false;
  /// As in ModelFindings.
  std::string correction;
  std::string method;
  Location location;
  std::optional<Unknown> unknown;
  /// Whether `unknown` is known to be other than one.
  bool is_wrong = false;
  /// What constraints that read the observations take away.
  std::optional<Unknown> constraint;

  /// `findings` has those of the prior.
  void add_to(ModelFindings& findings) const;
};

/// Finds what a subject's likelihood describes and its integral, for one member after another. The first call
/// also settles the roles of the loose terms.
class LikelihoodAuditor {
 public:
  explicit LikelihoodAuditor(Subject& subject);

  LikelihoodFindings audit();
  /// Whether an audit takes integrals.
  [[nodiscard]] bool is_costly() const {
    return !plan_.integrated.empty() || (listed_ && listed_->is_costly());
  }

 private:
  void claim_normalisers();
  std::optional<Listing> list();
  void undo_transformation(Listing& listing, LikelihoodFindings& findings) const;
  [[nodiscard]] std::shared_ptr<const Observations> complete(Observations observations) const;
  void integrate(const Listing& listing, LikelihoodFindings& findings);
  void leave_unknown(const std::string& reason, LikelihoodFindings& findings) const;

  Subject& subject_;
  audit::LikelihoodPlan plan_;
  std::optional<ListedLikelihood> listed_;
  std::optional<WrittenLikelihood> written_;
  /// What `claim_normalisers` has read of the first member.
  std::optional<Readings> claimed_;
  /// Where every term is one of the library's densities, of all of one variable.
  std::optional<LikelihoodFindings> plain_;
  std::optional<Unknown> constraint_;
  bool is_first_ = true;
  bool has_roles_ = false;
};

}  // namespace jrjc::priors

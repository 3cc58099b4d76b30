#pragma once

#include <map>
#include <span>

#include "compiler/audit/model_audit.h"
#include "runtime/priors/findings.h"
#include "runtime/priors/subject.h"

namespace jrjc::priors {

/// Finds the mass of a subject's prior, for one member after another. The terms must keep their roles.
class PriorAuditor {
 public:
  /// The checks that may cut the prior are tried on `members`.
  PriorAuditor(Subject& subject, std::span<const Member> members);

  /// Adds what it finds for the subject's member.
  void audit(ModelFindings& findings);

  [[nodiscard]] bool reads(std::string_view variable) const { return audit_.reads(variable); }

 private:
  Censoring bounds_of_censored();
  void screen_restrictions(std::span<const Member> members);
  std::vector<double> answers();
  const Model& compiled(const audit::Group& group);
  audit::Measurement unrestricted_mass(const Names& parameters);
  audit::Measurement integrate(const audit::Group& group, std::uint64_t stream);
  audit::Measurement measure(const audit::Group& group);
  void add(const audit::Finding& finding, std::size_t parameter, ModelFindings& findings);
  const std::string& digest(const audit::Identity& identity);

  Subject& subject_;
  audit::ModelAudit audit_;
  std::unique_ptr<Evaluator> probe_;
  /// Those that do reject some values.
  std::vector<const audit::Restriction*> restrictions_;

  /// By the text of a group's identity, and by its digest.
  std::map<std::string, std::shared_ptr<const Model>> priors_;
  std::map<std::string, audit::Measurement> measurements_;
  std::map<std::string, std::set<audit::Identity>> meanings_;
  std::map<audit::Identity, std::string> digests_;
  /// The whole program, compiled for its bounds when they are first wanted.
  std::shared_ptr<const Model> bounded_;
};

}  // namespace jrjc::priors

#pragma once

// What the audit finds of one model, before it is set beside the others.

#include <memory>
#include <string>
#include <vector>

#include "compiler/syntax/source.h"
#include "jrjc/summary.h"
#include "runtime/priors/observations.h"

namespace jrjc::priors {

/// A factor that is infinite or not known. It cancels if every model has one with the same key.
struct Unknown {
  std::string key;
  /// `the prior of 'b'`.
  std::string subject;
  std::string reason, advice;
  Location location;
};

struct Row {
  std::string name, verdict, reason;
};

struct Subject;

struct ModelFindings {
  std::string name;
  const Subject* subject = nullptr;
  std::vector<Row> rows;
  std::vector<Divisor> divisors;
  std::vector<Unknown> unknowns;
  std::vector<std::string> notes;

  std::shared_ptr<const Observations> observations;
  /// The censored observations that parameters stand for: their number, and their bounds.
  double censored = 0;
  Censoring bounds;
  Location likelihood_at;
  /// Whether the constants may be the Jacobian of a transformation that is not known.
  bool may_have_jacobian = false;

  /// The sum of the terms free of parameters that correct no prior.
  double constant = 0;
  Location constant_at;
  /// Describes a mass that the program does not correct, if there is one.
  std::string loss;
  /// If `correction` says why, the likelihood with `constant` is known to be off by `constant + excess`.
  double excess = 0;
  std::string correction;
};

/// `exp(log_factor)`, to four digits.
std::string factor_text(double log_factor);

}  // namespace jrjc::priors

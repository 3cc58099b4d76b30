#pragma once

#include <map>
#include <optional>
#include <vector>

#include "runtime/priors/observations.h"
#include "runtime/priors/varied_likelihood.h"

namespace jrjc::priors {

/// How a likelihood splits into one factor for each observation, as found by changing them one at a time. A
/// term belongs to the last observation that it depends on, which covers independent observations and time
/// series. Where observations share a term, their effects on the total must add up instead.
class Factorisation {
 public:
  explicit Factorisation(VariedLikelihood& likelihood);

  /// The log integral of the pointwise terms over all observations, at the likelihood's parameters, with the
  /// `guess`th support of each variable. Beyond a budget, the observations that were integrated must agree,
  /// with each other and with those that screening singles out, and then stand for the rest. NaN if it cannot
  /// be found.
  double log_mass(std::size_t guess);

  /// The same over one observation, if nothing outside its own terms could make up for it. Otherwise 0.
  double log_mass_of_one(std::size_t guess);

  /// Of the last integral. An observation that is only conditioned on is not among them.
  [[nodiscard]] Observations observations() const;
  /// Whether most of the observations that matter to the likelihood are only conditioned on.
  [[nodiscard]] bool is_mostly_conditional() const {
    return 2 * conditioned_ > described_.size() + conditioned_;
  }

 private:
  void scan(std::size_t observation);
  bool try_step(std::size_t observation, double share);
  [[nodiscard]] bool is_additive();
  void order_described(const std::vector<std::size_t>& scanned);
  [[nodiscard]] bool are_within(std::size_t guess) const;
  LogFunction factor_of(std::size_t observation);
  std::optional<ObservationMass> censored_mass(std::size_t observation, const Support& support);
  bool find_masses(std::size_t guess, bool allows_stand_ins);
  bool do_suspects_agree(std::size_t guess);

  static constexpr std::size_t nobody = ~std::size_t{0};

  VariedLikelihood& likelihood_;
  /// For each term, the observation that it belongs to.
  std::vector<std::size_t> owners_;
  /// For each observation: its terms, another value that changes some term, and what that adds to the total.
  std::vector<std::vector<std::size_t>> terms_;
  std::vector<double> others_, changes_;
  std::vector<bool> matters_, is_scanned_;
  std::vector<ObservationMass> masses_;
  /// Whether a term depends on several observations, and whether their effects then add up.
  bool has_joint_terms_ = false;
  bool is_shared_ = false;
  bool is_complete_ = true;
  bool changes_layout_ = false;

  /// In the order in which they are integrated. Those that were not scanned come last.
  std::vector<std::size_t> described_;
  std::size_t conditioned_ = 0;
  /// Whether the last masses were not all integrated, and for each guess whether that has proved safe.
  bool has_stand_ins_ = false;
  std::map<std::size_t, bool> is_sample_enough_;
};

}  // namespace jrjc::priors

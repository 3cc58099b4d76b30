#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/spaces/subset/expansion.h"

namespace jrjc::family {

/// Where an expansion is fitted. The fit is a function of this alone, so a checkpoint need hold nothing else.
struct ExpansionOrigin {
  /// The reference member, and a point where its density is finite.
  std::vector<Candidate> chosen;
  std::vector<double> point;
  /// The rough posterior spread of each shared coordinate.
  std::vector<double> scales;
  /// What each candidate's probability of inclusion is thought to be at least.
  std::vector<double> inclusion;

  void transfer(Archive& archive) { archive(chosen, point, scales, inclusion); }
};

/// Measures an Expansion from differences of the compiled gradient, so it finds a linear predictor however
/// that is spelled. It takes two gradients for each slot of each candidate, and for each pair in the core.
class ExpansionFit {
 public:
  /// A wide core is for a search: it has every candidate, unless there are too many for that.
  enum class Core : std::uint8_t { Promising, Wide };

  /// `family` and `origin` must outlive it.
  ExpansionFit(const SubsetFamily& family, const ExpansionOrigin& origin, Core core = Core::Promising);

  /// Does a little more of the work.
  void advance();
  [[nodiscard]] bool done() const { return stage_ == Stage::Done; }

  // The rest is for a fit that is done.

  [[nodiscard]] const Expansion& expansion() const { return expansion_; }
  /// A generous guess at each candidate's probability of inclusion.
  [[nodiscard]] const std::vector<double>& inclusion() const { return inclusion_; }

 private:
  enum class Stage : std::uint8_t { Base, Candidates, Pairs, Done };

  /// The density along one coordinate, as a parabola through both sides of the point.
  struct Secant {
    double value, slope, curvature;
  };

  bool enter(Candidate first = Marginal::nobody, Candidate second = Marginal::nobody,
             Candidate without = Marginal::nobody);
  bool select_probe();
  /// Leaves the mean of the two gradients in `gradient_`, and the column of H in `column_`.
  std::optional<Secant> secant(std::size_t position, double step);
  /// Also tunes `step` to about one standard deviation.
  std::optional<Secant> tuned_secant(std::size_t position, double& step);
  /// For a wide core, at zero: a corner of the prior there counts as a normal prior of the same variance.
  void round_corner(std::size_t position, double step, Secant& found);

  void choose_linear_terms();
  void measure_base();
  void calibrate_base();
  bool measure_at_zero(Candidate candidate);
  bool measure_at_mode(Candidate candidate);
  void assume_neutral(Candidate candidate);
  void score(Candidate candidate);
  void choose_core();
  bool measure_batch(std::size_t place, std::size_t first, std::size_t count);
  void measure_pairs(std::size_t place);
  void complete_core();
  void allow_for_determinant();

  const SubsetFamily& family_;
  const ExpansionOrigin& origin_;
  Core core_;
  /// How many others a candidate meets in one member.
  std::size_t batch_;
  Stage stage_ = Stage::Base;
  std::size_t next_ = 0;
  Expansion expansion_;
  std::vector<double> inclusion_;

  Subset reference_, probe_;
  /// Of the base.
  std::vector<Term> base_terms_;
  std::vector<double> base_values_, base_factor_;
  Marginal marginal_, extended_, spare_;
  /// The candidates of the core that are not in the base, and their part of H given the base.
  std::vector<Candidate> promising_;
  std::vector<double> partial_;
  /// The row of that at which each starts, and its size.
  std::vector<std::size_t> first_rows_;
  /// For each term.
  std::vector<double> steps_;
  std::vector<double> gradient_, column_;
};

}  // namespace jrjc::family

#pragma once

// A quadratic stand-in for the log density of all the members of a subset family at once. It only guides
// proposals: the compiled density decides them.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/spaces/subset/subset_family.h"

namespace jrjc::family {

/// A coordinate of the expansion: first the `linear` shared ones, then every candidate's slots.
using Term = std::size_t;

/// With z the terms of a member, its log density is about the sum of its candidates' `constants`, plus
/// `slopes' z - z' H z / 2`, plus what is the same for all. H is positive definite. Under a Gaussian
/// likelihood with a linear predictor and known scales, it is the Gram matrix plus the prior's precision, and
/// is exact.
struct Expansion {
  static constexpr std::size_t outside = ~std::size_t{0};

  /// The shared coordinates that move when a candidate comes or goes, and the values that they are measured
  /// from. The others are held.
  std::vector<std::size_t> linear;
  std::vector<double> origins;
  /// The slots of all candidates before each, and before the end; and the candidate of each slot.
  std::vector<std::size_t> first_slots{0};
  std::vector<Candidate> owners;
  /// The most slots of one candidate.
  std::size_t widest = 0;

  std::vector<double> constants, slopes;
  /// The log density also has this multiple of half the log determinant of H: 1 under Zellner's g-prior,
  /// whose precision is a multiple of the Gram matrix, and 0 where the coefficients are independent.
  double determinant_power = 0;

  /// H is known in full among the core terms: first the `base` of the reference member, then those of other
  /// promising candidates. Of any other term, its entries with the base and with its own candidate are known,
  /// and it is taken to be unrelated to the rest given the base.
  std::size_t base = 0;
  std::size_t core_size = 0;
  std::vector<std::size_t> core_positions;
  std::vector<double> core;
  /// For each term: `base` entries of H, the same whitened by the base's Cholesky factor, and room for
  /// `widest` entries with its own candidate.
  std::vector<double> with_base, whitened, with_own;

  [[nodiscard]] Term term(Candidate candidate, std::size_t slot) const {
    return linear.size() + first_slots[candidate] + slot;
  }
  [[nodiscard]] std::size_t width(Candidate candidate) const {
    return first_slots[candidate + 1] - first_slots[candidate];
  }
  [[nodiscard]] std::size_t width(std::span<const Candidate> candidates) const;
  [[nodiscard]] double entry(Term row, Term column) const {
    const std::size_t first = core_positions[row];
    const std::size_t second = core_positions[column];
    if (first != outside && second != outside) return core[first * core_size + second];
    if (second < base) return with_base[row * base + second];
    return first < base ? with_base[column * base + first] : outer_entry(row, column);
  }
  /// The entry that two terms would have if they were unrelated given the base.
  [[nodiscard]] double through_base(Term row, Term column) const;

  /// Of a term that `subset` has.
  [[nodiscard]] std::size_t position(const Subset& subset, Term term) const {
    if (term < linear.size()) return subset.shared_at(linear[term]);
    const Candidate owner = owners[term - linear.size()];
    return subset.slot_at(owner, term - this->term(owner, 0));
  }
  [[nodiscard]] double origin(Term term) const { return term < origins.size() ? origins[term] : 0; }

 private:
  [[nodiscard]] double outer_entry(Term row, Term column) const;
};

/// How terms enter a Gaussian one after another: each has a normal distribution of its own, and moves the
/// terms before it along their regression on it. The map has a unit Jacobian.
struct Entrance {
  std::vector<double> means, sds;
  /// For each in turn, a shift for every term before it.
  std::vector<double> shifts;

  void clear();
  /// Extends `terms` by those that enter with `values`.
  void apply(std::span<const double> values, std::vector<double>& terms) const;
  /// The inverse.
  void undo(std::vector<double>& terms, std::vector<double>& values) const;
};

/// The Gaussian that an expansion gives one member. A candidate comes or goes in time that grows with the
/// square of the size, whatever the amount of data.
class Marginal {
 public:
  static constexpr Candidate nobody = ~Candidate{0};

  Marginal() = default;
  Marginal(Marginal&&) = default;
  Marginal& operator=(Marginal&&) = default;
  /// Leaves out the working memory.
  Marginal& operator=(const Marginal& other);

  /// `expansion` must outlive this and its copies.
  void reset(const Expansion& expansion, std::span<const Candidate> chosen);
  /// Appends the candidate's terms, and how they enter to `entrance` if that is not null.
  void add(Candidate candidate, Entrance* entrance = nullptr);
  void drop(Candidate candidate);
  /// What `log_mass` would gain. Either may be `nobody`. `spare` is working memory.
  double gain(Candidate out, Candidate in, Marginal& spare);

  /// The log integral over the terms, up to a constant.
  [[nodiscard]] double log_mass() const { return log_mass_; }
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] const std::vector<double>& means() const { return means_; }
  [[nodiscard]] const std::vector<double>& covariance() const { return covariance_; }

 private:
  struct Newcomer {
    double mean, variance;
  };

  /// Leaves the regression of the present terms on the new one, negated, in `regression_`.
  Newcomer regress(Term term);
  /// What a term adds to the log mass: minus its log density at zero, where it is as good as absent.
  [[nodiscard]] double worth(double mean, double variance) const;
  void add_term(Term term, Entrance* entrance);
  void drop_term(Term term);
  [[nodiscard]] std::size_t index_of(Term term) const;

  const Expansion* expansion_ = nullptr;
  std::vector<Term> terms_;
  std::vector<double> means_, covariance_;
  double log_mass_ = 0;
  std::vector<double> column_, regression_;
};

/// Replaces a symmetric matrix by its lower Cholesky factor, row by row. Returns false if there is none.
bool factorise(std::span<double> matrix, std::size_t size);

}  // namespace jrjc::family

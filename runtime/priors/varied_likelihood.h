#pragma once

// A likelihood that is written out, as a function of its observations.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/model/pointwise_evaluator.h"
#include "runtime/priors/quadrature.h"
#include "runtime/priors/subject.h"

namespace jrjc::priors {

/// A guess at the values that an observation can take, which a program does not state.
struct Support {
  Span span;
  bool is_discrete = false;
  /// A factor free of parameters that the likelihood may have left out: `1 / y!`, a binomial coefficient, or
  /// the `1 / y` of a logged response.
  enum class Omitted : std::uint8_t { Nothing, Factorial, Choose, Reciprocal };
  Omitted omitted = Omitted::Nothing;
  /// Whether a value that adds nothing to the target is a code for a missing one.
  bool has_missing = false;
  /// Whether an observation whose factor is 1 at the lower end has a survival function, and so is censored.
  bool has_censored = false;
  /// For each of the variable's elements: its number of trials, or else whether it is censored.
  std::vector<double> column;

  bool operator==(const Support&) const = default;
};

struct VariedVariable {
  std::string name;
  bool is_integer = false;
  /// Its position among the observations.
  std::size_t first = 0;
  /// Of its finite values.
  Span range{0, 0};
  double spread = 1;
  /// The likeliest first. There is at least one.
  std::vector<Support> supports;
  /// Where a continuous one may have a probability, and the values of a discrete one that may be codes.
  std::vector<double> atoms;
  bool has_zero = false;
  /// The last size of an array of two or more dimensions.
  std::size_t row_length = 0;

  [[nodiscard]] const Support& support(std::size_t guess) const {
    return supports[guess < supports.size() ? guess : 0];
  }
};

/// The integral over one observation.
struct ObservationMass {
  double log_mass = 0;
  /// Whether the value that was observed has a density, and otherwise a probability.
  bool has_density = true;
  bool is_missing = false;
  bool is_censored = false;
};

/// Compiles a varied or tracing program.
std::shared_ptr<const Model> compile_varied(const Subject& subject, const CheckedProgram& program);

class VariedLikelihood {
 public:
  /// `model` is the `varied_program` of `variables`. It starts at `parameters` and the observed values.
  /// Throws InputError if that point is rejected. `columns` are the other data that the terms read.
  VariedLikelihood(const Subject& subject, const Model& model, const Names& variables,
                   std::span<const double> parameters, std::span<const std::vector<double>> columns = {});

  /// Keeps the observed values. Throws InputError if the point is rejected.
  void move_to(std::span<const double> parameters);

  /// Of all the variables, one after another.
  [[nodiscard]] std::span<const double> observed() const { return observed_; }
  [[nodiscard]] const VariedVariable& variable_of(std::size_t observation) const {
    return variables_[owners_[observation]];
  }
  [[nodiscard]] std::span<const VariedVariable> variables() const { return variables_; }

  /// At the observed values: the pointwise terms, their sites, and the totals of the loose terms.
  [[nodiscard]] std::span<const double> terms() const { return terms_; }
  [[nodiscard]] std::span<const double> sites() const { return sites_; }
  [[nodiscard]] std::span<const double> loose() const { return loose_; }

  /// The pointwise terms with other values, until the next call. Empty if the program rejects those or
  /// faults.
  std::optional<std::span<const double>> terms_at(std::span<const double> values);
  std::optional<std::span<const double>> terms_with(std::size_t observation, double value);

  /// The log of the factor that the support takes to be omitted, if the observation had this value.
  [[nodiscard]] double log_omitted(std::size_t observation, const Support& support, double value) const;
  /// Integrates `exp(function)`, with that factor, over one observation.
  [[nodiscard]] ObservationMass integrate(std::size_t observation, const Support& support,
                                          const LogFunction& function) const;

  /// With so few observations, a narrow support far from them can be searched for.
  [[nodiscard]] bool is_small() const { return observed_.size() <= 8; }
  /// The terms that have been evaluated so far.
  [[nodiscard]] double work() const { return work_; }

 private:
  std::optional<std::span<const double>> evaluate();
  void guess_supports(VariedVariable& variable, std::span<const double> all,
                      std::span<const std::vector<double>> columns) const;

  PointwiseEvaluator evaluator_;
  std::vector<double> point_;
  std::size_t offset_;
  std::vector<double> observed_, terms_, sites_, loose_;
  std::vector<VariedVariable> variables_;
  std::vector<std::size_t> owners_;
  double work_ = 0;
};

}  // namespace jrjc::priors

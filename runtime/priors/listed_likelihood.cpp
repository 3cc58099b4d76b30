#include "runtime/priors/listed_likelihood.h"

#include <algorithm>
#include <cmath>

#include "compiler/audit/likelihood.h"
#include "runtime/kernels/start.h"

namespace jrjc::priors {

using audit::Tag;

/// What the derivatives in the notes have shown.
struct ListedLikelihood::Notes {
  Listing listing;
  /// The weight of the probabilities that are subtracted, as a truncation's are.
  double truncations = 0;
  double total_weight = 0;

  static Tag tag_of(HostFunction::Arguments arguments) { return static_cast<Tag>(arguments[0].values[0]); }

  /// Each probability is `exp(anchor)`.
  static void value(HostFunction::Arguments arguments, std::span<double> result) {
    const double count = static_cast<double>(arguments[1].values.size()) * arguments[2].values[0];
    result[0] = tag_of(arguments) == Tag::Constant ? 0 : count * arguments[3].values[0];
  }

  void take(HostFunction::Arguments arguments, double derivative) {
    const Tag tag = tag_of(arguments);
    const double weight = derivative * arguments[2].values[0];
    const HostArgument& variate = arguments[1];
    for (const double value : variate.values) {
      if (tag == Tag::Constant) {
        listing.constant += weight * value;
        continue;
      }
      total_weight += weight;
      if (tag != Tag::Event) {
        listing.observations.values.push_back({value, tag == Tag::Density, weight});
      } else {
        (weight > 0 ? listing.observations.censored : truncations) += std::abs(weight);
      }
    }
  }
};

ListedLikelihood::ListedLikelihood(const Subject& subject, std::span<const Term* const> terms)
    : subject_(subject), notes_(std::make_shared<Notes>()) {
  const auto pullback = [notes = notes_](
                            HostFunction::Arguments arguments, std::span<const double> /*result*/,
                            std::span<const double> weights) { notes->take(arguments, weights[0]); };
  model_ = subject.compile(*audit::listing_program(subject.density, terms, {"note", Notes::value, pullback}),
                           {.value = false, .draws = false, .jacobian = false, .collapse = false});
}

std::optional<Listing> ListedLikelihood::read_at(Evaluator& evaluator, std::vector<double> point) {
  constexpr double anchor = 0.375;
  point.push_back(anchor);
  const double raised = evaluator.log_density(point);
  point.back() = 0;
  *notes_ = {};
  const double log_mass = evaluator.log_density(point);
  Listing listing = std::move(notes_->listing);
  listing.log_mass = log_mass;
  const double count = listing.observations.count() + listing.observations.censored;
  const double tolerance = 1e-8 * (1 + std::abs(count));
  const bool is_homogeneous = std::abs(raised - log_mass - anchor * notes_->total_weight) < tolerance;
  const bool truncates_each =
      notes_->truncations < tolerance || std::abs(notes_->truncations - count) < tolerance;
  const auto is_negative = [](const Observation& each) { return each.weight < 0; };
  if (!is_homogeneous || !truncates_each || std::ranges::any_of(listing.observations.values, is_negative))
    return std::nullopt;
  return listing;
}

std::optional<Listing> ListedLikelihood::read(bool has_missing) {
  const std::unique_ptr<Evaluator> whole = subject_.open(*subject_.model.compiled);
  const std::unique_ptr<Evaluator> evaluator = subject_.open(*model_);
  Random random(0, 0);
  std::optional<Listing> first = read_at(*evaluator, find_start(*whole, random, false).point);
  const std::optional<Listing> second = read_at(*evaluator, find_start(*whole, random, false).point);
  if (!first || !second ||
      !(std::abs(first->log_mass - second->log_mass) < 1e-8 * (1 + first->observations.count())))
    return std::nullopt;
  // The gradient is taken backwards, and a mixture notes a value once for each component.
  first->observations.values = tally(std::move(first->observations.values));
  std::vector<Observation> others = tally(second->observations.values);
  const auto keep_shared = [](std::vector<Observation>& values, const std::vector<Observation>& with) {
    std::erase_if(values, [&](const Observation& each) {
      return !std::ranges::binary_search(with, each.value, {}, &Observation::value);
    });
  };
  if (has_missing) {
    keep_shared(first->observations.values, others);
    keep_shared(others, first->observations.values);
  }
  if (!are_same(first->observations.values, others)) return std::nullopt;
  return first;
}

}  // namespace jrjc::priors

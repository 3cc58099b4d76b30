#include "runtime/priors/listed_likelihood.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "compiler/audit/conditioning.h"
#include "compiler/audit/likelihood.h"
#include "runtime/kernels/start.h"
#include "runtime/priors/quadrature.h"

namespace jrjc::priors {

using Kind = audit::Site::Kind;

/// What the derivatives in the notes have shown.
struct ListedLikelihood::Notes {
  std::vector<audit::Site> sites;
  Listing listing;
  /// The weight of the probabilities that are subtracted, as a truncation's are.
  double truncations = 0;
  /// Their lower and upper ends.
  std::vector<Observation> starts, ends;
  double total_weight = 0;
  /// The sums that are given, with negative weights.
  std::vector<Observation> totals;
  /// The variates, as the program meets them, and those of each site that is a factor.
  std::vector<double> met;
  std::map<const audit::Site*, std::vector<double>> factors;

  [[nodiscard]] const audit::Site& site_of(HostFunction::Arguments arguments) const {
    return sites[static_cast<std::size_t>(arguments[0].values[0])];
  }

  /// Each probability is `exp(anchor)`.
  double value(HostFunction::Arguments arguments) {
    const Kind kind = site_of(arguments).kind;
    const std::span<const double> variate = arguments[1].values;
    if (kind == Kind::Density || kind == Kind::Mass) met.insert(met.end(), variate.begin(), variate.end());
    const double count = static_cast<double>(variate.size()) * arguments[2].values[0];
    return kind == Kind::Constant || kind == Kind::Start ? 0 : count * arguments[3].values[0];
  }

  void take(HostFunction::Arguments arguments, double derivative) {
    const audit::Site& site = site_of(arguments);
    const double weight = derivative * arguments[2].values[0];
    if (site.is_given_total) take_totals(arguments[1], site.kind == Kind::Density, weight);
    for (const double value : arguments[1].values) {
      if (site.kind == Kind::Constant) {
        listing.constant += weight * value;
      } else if (site.kind == Kind::Density || site.kind == Kind::Mass) {
        total_weight += weight;
        listing.observations.values.push_back({value, site.kind == Kind::Density, weight});
        if (site.is_factor && weight != 0) factors[&site].push_back(value);
      } else {
        take_limit(site.kind, value, weight);
      }
    }
  }

  void take_limit(Kind kind, double limit, double weight) {
    if (weight < 0) (kind == Kind::Below ? ends : starts).push_back({limit, false, -weight});
    if (kind == Kind::Start) return;
    total_weight += weight;
    truncations += std::max(-weight, 0.0);
    Censoring& censored = listing.observations.censored;
    if (weight > 0) (kind == Kind::Above ? censored.above : censored.below).push_back({limit, false, weight});
  }

  void take_totals(const HostArgument& vectors, bool has_density, double weight) {
    const auto length = static_cast<std::size_t>(vectors.shape.back());
    for (std::size_t first = 0; first < vectors.values.size(); first += length) {
      const std::span vector = vectors.values.subspan(first, length);
      // A simplex may have been rounded.
      totals.push_back({has_density ? 1 : std::reduce(vector.begin(), vector.end()), has_density, -weight});
    }
  }

  /// Whether every observation is truncated on one side, and yet one lies beyond all the limits there. A
  /// count is above `k` only from `k + 1`.
  [[nodiscard]] bool is_truncated_away(std::span<const Observation> values) const {
    const auto loosest = [&](const std::vector<Observation>& limits, double sign) {
      if (limits.empty() || Censoring{limits}.count() < truncations - audit::tolerance)
        return sign * infinity;
      const auto [least, most] = std::ranges::minmax(limits);
      return sign < 0 ? least.value : most.value;
    };
    const Span span{loosest(starts, -1), loosest(ends, 1)};
    return std::ranges::any_of(values, [&](const Observation& each) {
      return each.weight > 0 &&
             (!span.contains(each.value) || (!each.has_density && each.value == span.lower));
    });
  }
};

ListedLikelihood::ListedLikelihood(const Subject& subject, std::span<const Term* const> terms)
    : subject_(subject), notes_(std::make_shared<Notes>()) {
  const auto value = [notes = notes_](HostFunction::Arguments arguments, std::span<double> result) {
    result[0] = notes->value(arguments);
  };
  const auto pullback = [notes = notes_](
                            HostFunction::Arguments arguments, std::span<const double> /*result*/,
                            std::span<const double> weights) { notes->take(arguments, weights[0]); };
  audit::ListingProgram listing = audit::listing_program(subject.density, terms, {"note", value, pullback});
  notes_->sites = std::move(listing.sites);
  model_ = subject.compile(*listing.program,
                           {.value = false, .draws = false, .jacobian = false, .collapse = false});
  if (Names circular = audit::circular_variables(subject.density, terms); !circular.empty())
    conditioning_.emplace(subject, terms, std::move(circular));
}

/// Whether several statements have a value more often than the data do. One statement may repeat a row, or
/// weigh it, since that stands for further observations.
bool ListedLikelihood::counts_twice() const {
  if (notes_->factors.size() < 2) return false;
  std::vector<double> values;
  for (const std::string_view name : subject_.density.observed)
    std::ranges::copy(subject_.values(name), std::back_inserter(values));
  const std::vector<Observation> held = tally(values);
  std::vector<double> used(held.size());
  for (const auto& [site, variates] : notes_->factors) {
    for (const Observation& each : tally(variates)) {
      const auto same = std::ranges::lower_bound(held, each.value, {}, &Observation::value);
      if (same == held.end() || same->value != each.value) continue;
      if ((used[static_cast<std::size_t>(same - held.begin())] += std::min(each.weight, same->weight)) >
          same->weight)
        return true;
    }
  }
  return false;
}

std::optional<Listing> ListedLikelihood::read_at(Evaluator& evaluator, std::vector<double> point) {
  constexpr double anchor = 0.375;
  point.push_back(anchor);
  const double raised = evaluator.log_density(point);
  point.back() = 0;
  *notes_ = {std::move(notes_->sites)};
  const double log_mass = evaluator.log_density(point);
  Listing listing = std::move(notes_->listing);
  listing.log_mass = log_mass;
  listing.observations.sequences = {{std::move(notes_->met)}};
  const double count = listing.observations.count() + listing.observations.censored.count();
  const double tolerance = 1e-8 * (1 + std::abs(count));
  const bool is_homogeneous = std::abs(raised - log_mass - anchor * notes_->total_weight) < tolerance;
  const bool truncates_each =
      notes_->truncations < tolerance || std::abs(notes_->truncations - count) < tolerance;
  const auto is_negative = [](const Observation& each) { return each.weight < 0; };
  if (!is_homogeneous || !truncates_each || std::ranges::any_of(listing.observations.values, is_negative) ||
      notes_->is_truncated_away(listing.observations.values)) {
    return std::nullopt;
  }
  std::ranges::copy(notes_->totals, std::back_inserter(listing.observations.values));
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
    std::erase_if(first->observations.sequences.front().values, [&](double value) {
      return !std::ranges::binary_search(others, value, {}, &Observation::value);
    });
  }
  if (!are_same(first->observations.values, others) || counts_twice() ||
      (conditioning_ && conditioning_->may_have_circle())) {
    return std::nullopt;
  }
  return first;
}

}  // namespace jrjc::priors

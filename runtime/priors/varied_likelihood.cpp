#include "runtime/priors/varied_likelihood.h"

#include <algorithm>
#include <cmath>

#include "compiler/audit/likelihood.h"
#include "jrjc/error.h"

namespace jrjc::priors {
namespace {

/// Gives each varied parameter the values of its data.
class ObservedValues final : public DataSource {
 public:
  explicit ObservedValues(const DataSource& data) : data_(data) {}

  [[nodiscard]] bool contains(const std::string& name) const override {
    return name.ends_with(audit::varied_suffix);
  }
  void read(const std::string& name, std::span<const std::int64_t> shape,
            std::span<double> values) const override {
    data_.read(name.substr(0, name.find('@')), shape, values);
  }
  void read(const std::string& name, std::span<const std::int64_t> shape,
            std::span<std::int64_t> values) const override {
    data_.read(name.substr(0, name.find('@')), shape, values);
  }

 private:
  const DataSource& data_;
};

/// Whether the function is finite there, and apart from its values to either side.
bool is_atom(const LogFunction& function, double value, const Span& span, double spread) {
  const double height = function(value);
  const double step = std::max(std::abs(value) * 1e-13, spread * 1e-30);
  return std::isfinite(height) &&
         std::ranges::none_of(std::array{value - step, value + step}, [&](double beside) {
           return span.contains(beside) && std::abs(function(beside) - height) < 1e-4;
         });
}

}  // namespace

VariedLikelihood::VariedLikelihood(const Subject& subject, const Model& model, const Names& variables,
                                   std::span<const double> parameters)
    : evaluator_(model, subject.member),
      point_(evaluator_.evaluator().dimension()),
      offset_(parameters.size()) {
  std::ranges::copy(parameters, point_.begin());
  evaluator_.evaluator().unconstrain(ObservedValues(*subject.model.data), point_);
  observed_.assign(point_.begin() + std::ssize(parameters), point_.end());
  move_to(parameters);
  for (const std::string_view name : variables) {
    VariedVariable& variable = variables_.emplace_back(VariedVariable{
        std::string(name), subject.density.dependencies.data(name)->type.base == BaseType::Int});
    const Variable& varied = *std::ranges::find(evaluator_.evaluator().variables(),
                                                variable.name + audit::varied_suffix, &Variable::name);
    const std::size_t size = varied.size;
    if (varied.shape.size() > 1) variable.row_length = static_cast<std::size_t>(varied.shape.back());
    guess_supports(variable, std::span(observed_).subspan(owners_.size(), size));
    owners_.insert(owners_.end(), size, variables_.size() - 1);
  }
}

void VariedLikelihood::guess_supports(VariedVariable& variable, std::span<const double> values) const {
  if (values.empty()) return;
  const auto [least, most] = std::ranges::minmax(values);
  variable.spread = most > least ? most - least : std::max(std::abs(most), 1e-3);
  const auto add = [&](const Support& support) {
    if (support.span.lower < support.span.upper && support.span.lower <= most &&
        least <= support.span.upper && std::ranges::count(variable.supports, support) == 0) {
      variable.supports.push_back(support);
    }
  };
  const Span declared{evaluator_.output(variable.name + audit::lower_suffix).front(),
                      evaluator_.output(variable.name + audit::upper_suffix).front()};
  variable.atoms = {0, 1};
  variable.has_zero = std::ranges::count(values, 0.0) > 0;
  if (variable.is_integer) variable.atoms = {least, most};
  if (!variable.is_integer) {
    for (const Span& span : {declared, Span(), Span{0, infinity}, Span{0, 1}}) add({span});
    add({.span = {0, infinity}, .has_censored = true});
    for (const Variable& output : evaluator_.evaluator().variables()) {
      if (!output.name.ends_with(audit::edge_suffix)) continue;
      const double edge = evaluator_.output(output.name).front();
      for (const Span& span : {Span{edge, infinity}, Span{-infinity, edge}, Span{0, edge}}) add({span});
      if (std::ranges::count(variable.atoms, edge) == 0) variable.atoms.push_back(edge);
    }
  }
  if (!std::ranges::all_of(values, [](double value) { return value == std::floor(value); })) return;
  const Span counts{std::ceil(std::max(declared.lower, least < 0 ? -infinity : 0)),
                    std::floor(declared.upper)};
  for (const Span& span : {counts, Span{0, infinity}, Span{1, infinity}, Span{0, 1}, Span()})
    add({span, true});
  if (std::ranges::count(terms_, 0.0) > 0) add({.span = counts, .is_discrete = true, .has_missing = true});
  add({.span = {0, infinity}, .is_discrete = true, .lacks_factorial = true});
}

void VariedLikelihood::move_to(std::span<const double> parameters) {
  std::ranges::copy(parameters, point_.begin());
  if (!evaluator_.evaluate(point_)) throw InputError(evaluator_.evaluator().last_rejection());
  terms_.assign(evaluator_.values().begin(), evaluator_.values().end());
  sites_.assign(evaluator_.sites().begin(), evaluator_.sites().end());
  loose_.assign(evaluator_.totals().begin(), evaluator_.totals().end());
}

std::optional<std::span<const double>> VariedLikelihood::evaluate() {
  constexpr double cost_of_a_call = 10;
  work_ += cost_of_a_call + static_cast<double>(std::max(terms_.size(), observed_.size()));
  try {
    if (evaluator_.evaluate(point_)) return evaluator_.values();
    return std::nullopt;
  } catch (const InputError&) {
    // A category that is not there is a bad index.
    return std::nullopt;
  }
}

std::optional<std::span<const double>> VariedLikelihood::terms_at(std::span<const double> values) {
  const std::span varied = std::span(point_).subspan(offset_);
  std::ranges::copy(values, varied.begin());
  const auto terms = evaluate();
  std::ranges::copy(observed_, varied.begin());
  return terms;
}

std::optional<std::span<const double>> VariedLikelihood::terms_with(std::size_t observation, double value) {
  point_[offset_ + observation] = value;
  const auto terms = evaluate();
  point_[offset_ + observation] = observed_[observation];
  return terms;
}

ObservationMass VariedLikelihood::integrate(std::size_t observation, const Support& support,
                                            const LogFunction& function) const {
  const double value = observed_[observation];
  if (support.has_missing) {
    if (function(value) == 0) return {.has_density = false, .is_missing = true};
    const auto if_present = [&](double count) {
      const double log_probability = function(count);
      return log_probability == 0 ? -infinity : log_probability;
    };
    return {log_series(if_present, support.span, value), false};
  }
  if (support.is_discrete) {
    const auto with_factorial = [&](double count) { return function(count) - std::lgamma(count + 1); };
    if (!support.lacks_factorial) return {log_series(function, support.span, value), false};
    return {log_series(with_factorial, support.span, value) + std::lgamma(value + 1), false};
  }
  const VariedVariable& variable = variable_of(observation);
  const double width = variable.spread / 64;
  // Off the observed value, which may be an atom.
  const double near = std::clamp(value, support.span.lower, support.span.upper);
  const double centre = near + (near < support.span.upper - width ? width : -width) / 1024;
  ObservationMass mass{
      log_integral(function, support.span,
                   {.centre = centre, .width = width, .ratio = is_small() ? 1.3 : 4, .reach = 256})};
  for (const double atom : variable.atoms) {
    // A zero may stand for all that is below a limit of detection.
    const bool is_inside = support.span.contains(atom);
    if (!is_inside && (atom != 0 || !variable.has_zero)) continue;
    if (!is_atom(function, atom, is_inside ? support.span : Span(), variable.spread)) continue;
    mass.log_mass = log_add(mass.log_mass, function(atom));
    mass.has_density = mass.has_density && atom != value;
  }
  if (mass.has_density && !support.span.contains(value)) mass.log_mass = std::nan("");
  return mass;
}

}  // namespace jrjc::priors

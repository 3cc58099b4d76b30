#include "runtime/priors/varied_likelihood.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/audit/likelihood.h"
#include "compiler/terms/pointwise.h"
#include "jrjc/error.h"

namespace jrjc::priors {
namespace {

using Omitted = Support::Omitted;

bool is_whole(double value) { return value == std::floor(value); }

/// Whether the function is finite there, and apart from its values to either side.
bool is_atom(const LogFunction& function, double value, const Span& span, double spread) {
  const double height = function(value);
  const double step = std::max(std::abs(value) * 1e-13, spread * 1e-30);
  return std::isfinite(height) &&
         std::ranges::none_of(std::array{value - step, value + step}, [&](double beside) {
           return span.contains(beside) && std::abs(function(beside) - height) < 1e-4;
         });
}

/// The supports that need a column of the data: one of trials, or one that flags the events.
std::vector<Support> supports_from(std::vector<double> column, std::span<const double> values) {
  if (column.size() == 1) column.assign(values.size(), column.front());
  if (column.size() != values.size() || !std::ranges::all_of(column, is_whole)) return {};
  const auto [least, most] = std::ranges::minmax(column);
  if (least == 0 && most == 1) {
    Support flagged{.span = {0, infinity}, .has_censored = true, .column = column};
    for (double& flag : column) flag = 1 - flag;
    return {{.span = {0, infinity}, .has_censored = true, .column = std::move(column)}, std::move(flagged)};
  }
  if (!std::ranges::all_of(values, is_whole) || !std::ranges::equal(values, column, std::less_equal()))
    return {};
  return {{.span = {0, most}, .is_discrete = true, .omitted = Omitted::Choose, .column = std::move(column)}};
}

}  // namespace

std::shared_ptr<const Model> compile_varied(const Subject& subject, const CheckedProgram& program) {
  return subject.compile(program,
                         {.gradient = false, .member_variables = {pointwise_capacity}, .collapse = false});
}

VariedLikelihood::VariedLikelihood(const Subject& subject, const Model& model, const Names& variables,
                                   std::span<const double> parameters,
                                   std::span<const std::vector<double>> columns)
    : evaluator_(model, subject.member),
      point_(evaluator_.evaluator().dimension()),
      offset_(parameters.size() + 1),
      observed_(point_.size() - offset_) {
  // With the switch off, a draw has the data. It has the numbers given here in the same order.
  const std::span varied = std::span(point_).subspan(offset_);
  std::iota(varied.begin(), varied.end(), 0);
  move_to(parameters);
  for (const std::string_view name : variables) {
    VariedVariable& variable = variables_.emplace_back(
        VariedVariable{std::string(name), subject.density.dependencies.data(name)->type.base == BaseType::Int,
                       owners_.size()});
    const Variable& output = *std::ranges::find(evaluator_.evaluator().variables(),
                                                variable.name + audit::varied_suffix, &Variable::name);
    const std::span<const double> values = evaluator_.output(variable.name + audit::observed_suffix);
    for (std::size_t i = 0; const double position : evaluator_.output(output.name))
      observed_[static_cast<std::size_t>(position)] = values[i++];
    const bool is_table = output.shape.size() > 1;
    if (is_table) variable.row_length = static_cast<std::size_t>(output.shape.back());
    guess_supports(variable, values, is_table ? decltype(columns)() : columns);
    owners_.insert(owners_.end(), output.size, variables_.size() - 1);
  }
  std::ranges::copy(observed_, varied.begin());
  point_[offset_ - 1] = 1;
}

void VariedLikelihood::guess_supports(VariedVariable& variable, std::span<const double> all,
                                      std::span<const std::vector<double>> columns) const {
  std::vector<double> values;
  std::ranges::copy_if(all, std::back_inserter(values), [](double value) { return std::isfinite(value); });
  if (values.empty()) {
    variable.supports.emplace_back();
    return;
  }
  const auto [least, most] = std::ranges::minmax(values);
  variable.range = {least, most};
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
    for (const Span& span : {Span{0, infinity}, Span()}) add({.span = span, .has_censored = true});
    for (const Variable& output : evaluator_.evaluator().variables()) {
      if (!output.name.ends_with(audit::edge_suffix)) continue;
      const double edge = evaluator_.output(output.name).front();
      for (const Span& span : {Span{edge, infinity}, Span{-infinity, edge}, Span{0, edge}}) add({span});
      if (std::ranges::count(variable.atoms, edge) == 0) variable.atoms.push_back(edge);
    }
  }
  if (std::ranges::all_of(values, is_whole)) {
    const Span counts{std::ceil(std::max(declared.lower, least < 0 ? -infinity : 0)),
                      std::floor(declared.upper)};
    for (const Span& span :
         {counts, Span{0, infinity}, Span{1, infinity}, Span{0, 1}, Span(), variable.range})
      add({span, true});
    if (std::ranges::count(terms_, 0.0) > 0) add({.span = counts, .is_discrete = true, .has_missing = true});
    add({.span = {0, infinity}, .is_discrete = true, .omitted = Omitted::Factorial});
  }
  for (const std::vector<double>& column : columns) {
    for (const Support& support : supports_from(column, all)) {
      if (support.is_discrete || !variable.is_integer) add(support);
    }
  }
  if (!variable.is_integer) add({.span = {0, infinity}, .omitted = Omitted::Reciprocal});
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

double VariedLikelihood::log_omitted(std::size_t observation, const Support& support, double value) const {
  if (support.omitted == Omitted::Nothing) return 0;
  if (support.omitted == Omitted::Reciprocal) return value > 0 ? -std::log(value) : 0;
  if (support.omitted == Omitted::Factorial) return -std::lgamma(value + 1);
  const double trials = support.column[observation - variable_of(observation).first];
  if (value > trials) return -infinity;
  return std::lgamma(trials + 1) - std::lgamma(value + 1) - std::lgamma(trials - value + 1);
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
  const LogFunction whole = [&](double at) { return function(at) + log_omitted(observation, support, at); };
  if (support.is_discrete) return {log_series(whole, support.span, value), false};
  const VariedVariable& variable = variable_of(observation);
  const double width = variable.spread / 64;
  // Off the observed value, which may be an atom.
  const double near = std::clamp(value, support.span.lower, support.span.upper);
  const double centre = near + (near < support.span.upper - width ? width : -width) / 1024;
  ObservationMass mass{log_integral(
      whole, support.span, {.centre = centre, .width = width, .ratio = is_small() ? 1.3 : 4, .reach = 256})};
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

#include "compiler/audit/observations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "compiler/audit/symbolic.h"
#include "compiler/check/names.h"
#include "compiler/syntax/print.h"

namespace jrjc::audit {
namespace {

using ast::Expression;

constexpr Amount unknown{std::numeric_limits<double>::quiet_NaN()};
constexpr int longest_trace = 20;

constexpr auto selections =
    std::to_array<std::string_view>({"to_vector", "to_row_vector", "to_array_1d", "to_matrix", "transpose",
                                     "head", "tail", "segment", "row", "col", "block"});
constexpr auto curves =
    std::to_array<std::string_view>({"log", "log2", "log10", "log1p", "exp", "sqrt", "cbrt", "square", "inv",
                                     "logit", "inv_Phi", "atanh", "asinh"});

/// The variable of the `data` block whose elements a value holds, one for one.
struct Origin {
  const ast::Declaration* variable = nullptr;
  /// As in Observation.
  std::string transformation;
};

/// The name of a function or an operator, with its operands.
std::pair<std::string_view, Expressions> as_operation(const Expression& value) {
  if (const auto* binary = std::get_if<ast::Binary>(&value.node)) {
    constexpr auto names = std::to_array<std::string_view>({"add", "subtract", "multiply", "divide"});
    const auto index = static_cast<std::size_t>(binary->op);
    return {index < names.size() ? names.at(index) : "", {&*binary->left, &*binary->right}};
  }
  const ast::Call* call = library_call(value);
  if (call == nullptr) return {};
  Expressions operands;
  for (const Expression& argument : call->arguments) operands.push_back(&argument);
  return {call->name, operands};
}

std::optional<Origin> trace(const Expression& value, const Dependencies& dependencies, int depth = 0) {
  if (depth > longest_trace) return std::nullopt;
  const auto follow = [&](const Expression& inner) { return trace(inner, dependencies, depth + 1); };
  if (const auto* indexed = std::get_if<ast::Indexed>(&value.node)) return follow(*indexed->base);
  if (const auto* name = std::get_if<ast::Name>(&value.node)) {
    const std::string_view variable = variable_of(*name);
    if (dependencies.is_input(variable)) return Origin{dependencies.data(variable)};
    const Expression* definition = dependencies.only_definition(variable);
    return definition == nullptr ? std::nullopt : follow(*definition);
  }
  const auto [operation, operands] = as_operation(value);
  if (operands.empty()) return std::nullopt;
  const bool scales = operation.ends_with("multiply") || operation.ends_with("divide");
  std::optional<Origin> origin = follow(*operands.front());
  if (operation.ends_with("multiply")) {
    // Of two factors that are data, it cannot be told which is the observation.
    std::optional<Origin> right = follow(*operands.back());
    if (origin && right) return std::nullopt;
    if (right) origin = std::move(right);
  }
  if (!origin) return std::nullopt;
  if (scales || std::ranges::find(curves, operation) != curves.end()) {
    origin->transformation =
        fmt::format("{} of {}", scales ? "a multiple" : operation, origin->transformation);
    return origin;
  }
  const bool shifts = operation == "add" || operation == "subtract";
  return shifts || std::ranges::find(selections, operation) != selections.end() ? origin : std::nullopt;
}

class Observer {
 public:
  Observer(const Dependencies& dependencies, Probe& probe) : dependencies_(dependencies), probe_(probe) {}

  void add(const Term& term) {
    for (const Expression* probability : dependencies_.reach({&term.value}).probabilities) {
      if (!dependencies_.is_likelihood(*probability)) continue;
      const auto& call = std::get<ast::Call>(probability->node);
      const auto origin = trace(call.arguments.front(), dependencies_);
      if (check::is_density(call.name) && origin) {
        uses_[origin->variable->name].push_back({&term, probability, *origin});
      } else if (origin || (!is_cumulative(call.name) && check::is_conditional(call.name)) ||
                 call.name.starts_with("reduce_sum")) {
        plan_.is_complete = false;
      }
    }
  }

  ObservationPlan finish() && {
    for (const auto& [name, uses] : uses_) {
      ObservationPlan::Variable& variable = plan_.variables[name];
      const Use& first = uses.front();
      variable.observation.location = first.term->location;
      const auto is_like_first = [&](const Use& use) {
        return use.call().name.ends_with("pdf") && use.origin.transformation == first.origin.transformation;
      };
      if (std::ranges::all_of(uses, is_like_first))
        variable.observation.transformation = first.origin.transformation;
      if (uses.size() == 1 && takes_all(first)) continue;
      if (!std::ranges::all_of(uses, [&](const Use& use) { return is_countable(use); })) {
        variable.omitted = {unknown};
        continue;
      }
      variable.omitted = {probe_.sum(element_count(first.origin.variable->type))};
      for (const Use& use : uses) {
        const Expression& variate = use.call().arguments.front();
        const std::string count =
            variate.type.is_scalar() ? "1" : fmt::format("num_elements({})", ast::to_source(variate));
        variable.omitted.push_back(probe_.sum(count, use.term->frames).times(-1));
      }
    }
    return std::move(plan_);
  }

 private:
  struct Use {
    const Term* term;
    const Expression* density;
    Origin origin;

    [[nodiscard]] const ast::Call& call() const { return std::get<ast::Call>(density->node); }
  };

  [[nodiscard]] bool is_countable(const Use& use) const {
    const Term& term = *use.term;
    const Expression& variate = use.call().arguments.front();
    return use.density == &term.value && term.scale == 1 && term.factors.empty() &&
           library_call(term.value) != nullptr && dependencies_.is_evaluable(term.frames) &&
           dependencies_.is_evaluable(variate, term.frames);
  }

  [[nodiscard]] bool takes_all(const Use& use) const {
    const auto part = as_part(use.call().arguments.front(), dependencies_, &Dependencies::data);
    return part && part->parameter == use.origin.variable && is_countable(use) &&
           plainly_covers({use.term, *part});
  }

  const Dependencies& dependencies_;
  Probe& probe_;
  std::map<std::string, std::vector<Use>> uses_;
  ObservationPlan plan_;
};

/// Empty if `other` may describe the variable as `model` does.
std::string difference(const std::string& name, const ModelFindings& model, const ModelFindings& other) {
  const Observation& own = model.observations.at(name);
  const bool are_complete = model.has_all_observations && other.has_all_observations;
  const auto found = other.observations.find(name);
  if (found == other.observations.end()) {
    return are_complete ? fmt::format(
                              "{} gives '{}' a distribution, and {} does not. Every model must describe the "
                              "same data.",
                              model.label(), name, other.label())
                        : "";
  }
  const Observation& theirs = found->second;
  if (own.transformation && theirs.transformation &&
      own.transformation->size() >= theirs.transformation->size() &&
      own.transformation != theirs.transformation) {
    return fmt::format(
        "{} gives a density to {}'{}', and {} to {}'{}'. Add the log Jacobian of the transformation to the "
        "target, as in "
        "'target += -sum(log({}));' for a logarithm.",
        model.label(), *own.transformation, name, other.label(), *theirs.transformation, name, name);
  }
  if (!are_complete || !(own.omitted > theirs.omitted)) return {};
  return fmt::format(
      "{} gives a distribution to {} fewer of the values of '{}' than {}. Every model must describe the same "
      "ones.",
      model.label(), own.omitted - theirs.omitted, name, other.label());
}

}  // namespace

ObservationPlan plan_observations(const std::vector<Term>& terms, const Roles& roles,
                                  const Dependencies& dependencies, Probe& probe) {
  Observer observer(dependencies, probe);
  for (const Term& term : terms) {
    if (term.kind == Term::Kind::Addend) observer.add(term);
  }
  ObservationPlan plan = std::move(observer).finish();
  const auto is_effect = [](const Term& term) { return term.kind == Term::Kind::Effect; };
  const auto is_addend = [](const Doubt& doubt) { return doubt.term->kind == Term::Kind::Addend; };
  plan.has_observed_constant = std::ranges::any_of(roles.constants, &Constant::is_observed);
  plan.is_complete = plan.is_complete && !plan.variables.empty() && std::ranges::none_of(terms, is_effect) &&
                     std::ranges::none_of(roles.doubts, [&](const auto& entry) {
                       return std::ranges::any_of(entry.second, is_addend);
                     });
  return plan;
}

void settle_observations(const ObservationPlan& plan, std::span<const double> answers, ModelFindings& model) {
  // A constant that corrects no prior may be a Jacobian, or the rest of a likelihood.
  const bool has_constants = plan.has_observed_constant || !(std::abs(model.unexplained) < tolerance);
  model.has_all_observations = plan.is_complete && !has_constants;
  for (const auto& [name, variable] : plan.variables) {
    Observation& observation = model.observations[name] = variable.observation;
    for (const Amount& amount : variable.omitted) observation.omitted += amount.value(answers);
    if (has_constants && observation.transformation) observation.transformation = "";
  }
}

std::vector<std::string> compare_observations(std::span<const ModelFindings> models) {
  std::map<std::string, std::string> by_variable;
  for (const ModelFindings& model : models) {
    for (const auto& [name, observation] : model.observations) {
      for (auto other = models.begin(); other != models.end() && !by_variable.contains(name); ++other) {
        const std::string text = difference(name, model, *other);
        if (text.empty()) continue;
        by_variable[name] =
            fmt::format("{}: the evidences are not comparable: {}", to_string(observation.location), text);
      }
    }
  }
  std::vector<std::string> sentences;
  sentences.reserve(by_variable.size());
  for (auto& [name, sentence] : by_variable) sentences.push_back(std::move(sentence));
  return sentences;
}

}  // namespace jrjc::audit

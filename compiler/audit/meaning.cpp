// How a parameter reaches the likelihood.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compiler/audit/distributions.h"
#include "compiler/audit/identity.h"
#include "compiler/check/names.h"
#include "compiler/syntax/print.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using ast::Operator;

struct Path {
  /// The functions and factors on the way. Sums and selections leave no step.
  std::set<std::string> steps;
  /// The data among the factors.
  Names data;
  bool has_parameter_factor = false;
  /// It has reached the argument of a density.
  bool has_ended = false;

  auto operator<=>(const Path&) const = default;
};
using Paths = std::set<Path>;

/// Past this, a parameter reaches a value in so many ways that only the same program would match.
constexpr std::size_t max_paths = 64;

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

bool keeps_units(std::string_view function) {
  return function.starts_with("to_") || function.starts_with("rep_") || function.starts_with("append_") ||
         is_among(function, {"add", "subtract", "minus", "transpose", "sum", "cumulative_sum", "mean", "head",
                             "tail", "segment", "row", "col", "block", "reverse", "size", "rows", "cols"});
}

bool is_product(std::string_view function) {
  return function.ends_with("multiply") || function.ends_with("divide") || function.ends_with("dot_product");
}

/// The steps from an argument of a density to what it means, which distributions of one kind share.
std::vector<std::string> argument_steps(const Expression& density, std::size_t position) {
  std::string family(check::stem(std::get<ast::Call>(density.node).name));
  if (family.ends_with("_glm")) {
    // The intercept and the coefficients both reach the first argument after the trials.
    family.resize(family.size() - (family.starts_with("normal") ? 7 : 4));
    const std::size_t predictors = family.starts_with("binomial") ? 2 : 1;
    const std::size_t linear = family.starts_with("ordered") ? 1 : 2;
    position = position <= predictors + linear ? predictors : position - linear;
  }
  std::vector<std::string> steps;
  const std::size_t first =
      family.starts_with("binomial") || family.find("student_t") != std::string::npos ? 2 : 1;
  for (const auto& [suffix, link] : {std::pair("_log", "exp"), std::pair("_logit", "inv_logit")}) {
    if (!family.ends_with(suffix)) continue;
    family.resize(family.rfind('_'));
    if (position == first) steps.emplace_back(link);
  }
  const Distribution* distribution = find_distribution(density);
  const bool is_located =
      (distribution != nullptr && distribution->centre != '-') || family.starts_with("multi_normal") ||
      family.starts_with("multi_student_t") ||
      is_among(family, {"normal", "gumbel", "skew_normal", "exp_mod_normal", "skew_double_exponential"});
  if (position == 0 || (is_located && position == first)) {
    steps.emplace_back("location");
  } else if (is_located && position == first + 1 && !family.starts_with("multi")) {
    steps.emplace_back("scale");
  } else if (position == first && is_among(family, {"poisson", "neg_binomial_2"})) {
    steps.emplace_back("mean");
  } else if (position == first && is_among(family, {"bernoulli", "binomial"})) {
    steps.emplace_back("probability");
  } else if (family == "exponential" || (family == "gamma" && position == 2)) {
    steps.emplace_back("rate");
  } else {
    steps.push_back(fmt::format("argument {} of {}", position, family));
  }
  return steps;
}

class Tracer {
 public:
  Tracer(const DensityTerms& density, const PriorTerms& sorted, std::string_view parameter)
      : dependencies_(density.dependencies), sizes_(density.sizes), sorted_(sorted) {
    variables_[std::string(parameter)] = {Path()};
  }

  Paths trace(const Expression& value) {
    if (const auto* name = std::get_if<ast::Name>(&value.node)) return trace_variable(variable_of(*name));
    if (const auto* indexed = std::get_if<ast::Indexed>(&value.node)) return trace(*indexed->base);
    if (is_size_call(value)) return {};
    const auto* call = std::get_if<ast::Call>(&value.node);
    const auto* binary = std::get_if<ast::Binary>(&value.node);
    if (library_call(value) != nullptr && check::is_conditional(call->name)) return trace_density(value);
    const bool divides = call != nullptr ? call->name.ends_with("divide")
                                         : binary != nullptr && binary->op == Operator::Divide;
    const bool multiplies =
        call != nullptr ? is_product(call->name) : binary != nullptr && binary->op == Operator::Multiply;
    Expressions operands;
    ast::for_each_child(value, [&](const Expression& operand) { operands.push_back(&operand); });
    Paths all;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      extend(trace(*operands[i]), all, [&](Path& path) {
        if (divides && i == 1) path.steps.insert("inverse");
        if (divides || multiplies) {
          add_factor(*operands[1 - i], divides && i == 0, path);
        } else if (call != nullptr && !keeps_units(call->name)) {
          path.steps.insert(operands.size() > 1 ? fmt::format("{} {}", call->name, i) : call->name);
          for (const Expression* other : operands) {
            if (other != operands[i]) add_factor(*other, false, path);
          }
        }
      });
    }
    return all;
  }

 private:
  static void extend(const Paths& paths, Paths& all, const std::function<void(Path&)>& step) {
    for (Path path : paths) {
      if (!path.has_ended) step(path);
      if (all.size() < max_paths) all.insert(std::move(path));
    }
  }

  Paths trace_variable(std::string_view name) {
    const auto [entry, is_new] = variables_.try_emplace(std::string(name));
    if (!is_new) return entry->second;
    Paths all;
    for (const Expression* value : dependencies_.values_of(name))
      extend(trace(*value), all, [](Path& /*path*/) {});
    // The location of a parameter's prior moves the parameter.
    for (const Prior& prior : sorted_.priors_of(name)) {
      for (std::size_t i = 1; i < prior.call().arguments.size(); ++i) {
        extend(trace(prior.call().arguments[i]), all, [&](Path& path) {
          for (const std::string& step : argument_steps(prior.term->value, i)) {
            if (step == "scale") path.has_parameter_factor = true;
            if (step != "location" && step != "scale") path.steps.insert("prior's " + step);
          }
        });
      }
    }
    return entry->second = std::move(all);
  }

  Paths trace_density(const Expression& density) {
    const auto& call = std::get<ast::Call>(density.node);
    const std::size_t predictors = call.name.starts_with("binomial") ? 2 : 1;
    const std::size_t coefficients = predictors + (call.name.starts_with("ordered") ? 1 : 2);
    Paths all;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      extend(trace(call.arguments[i]), all, [&](Path& path) {
        if (i == coefficients && call.name.find("_glm_") != std::string::npos)
          add_factor(call.arguments[predictors], false, path);
        for (std::string& step : argument_steps(density, i)) path.steps.insert(std::move(step));
        path.has_ended = true;
      });
    }
    return all;
  }

  void add_factor(const Expression& factor, bool is_divisor, Path& path) const {
    if (const auto constant = constant_value(factor)) {
      if (std::abs(*constant) != 1)
        path.steps.insert(fmt::format("times {}", is_divisor ? 1 / *constant : *constant));
      return;
    }
    if (is_divisor) path.steps.insert("divided");
    // The data count by their values, and what is done to them by the functions and numbers that do it.
    const Reach reach = dependencies_.reach({&factor}, [&](const Expression& part) {
      const auto* call = std::get_if<ast::Call>(&part.node);
      const auto* indexed = std::get_if<ast::Indexed>(&part.node);
      if (call != nullptr && !keeps_units(call->name)) path.steps.insert("data's " + call->name);
      if (const auto* real = std::get_if<ast::RealLiteral>(&part.node))
        path.steps.insert(fmt::format("data's {}", real->value));
      if (const auto* binary = std::get_if<ast::Binary>(&part.node);
          binary != nullptr && !is_discrete(part.type) && binary->op >= Operator::Multiply) {
        path.steps.insert("data's " + ast::to_source(part));
      }
      for (const ast::Subscript& each :
           indexed != nullptr ? indexed->subscripts : std::vector<ast::Subscript>()) {
        if (each.lower && !each.is_range && constant_value(*each.lower))
          path.steps.insert("at " + canonical(*each.lower));
      }
      return is_size_call(part);
    });
    path.has_parameter_factor = path.has_parameter_factor || !reach.parameters.empty();
    for (const std::string_view name : reach.variables) {
      if (dependencies_.is_input(name) && !sizes_.contains(name)) path.data.insert(name);
    }
  }

  const Dependencies& dependencies_;
  const Names& sizes_;
  const PriorTerms& sorted_;
  std::map<std::string, Paths> variables_;
};

}  // namespace

std::set<Identity> meaning_of(const DensityTerms& density, const PriorTerms& sorted,
                              std::string_view parameter) {
  Tracer tracer(density, sorted, parameter);
  Paths paths;
  for (const Term& term : density.terms) {
    if (term.role == TermRole::Likelihood && term.kind != Term::Kind::Constraint)
      paths.merge(tracer.trace(term.value));
  }
  // A mean that is also subtracted from a lagged value, say, is still that mean.
  const bool is_direct = !std::ranges::all_of(paths, &Path::has_parameter_factor);
  std::set<Identity> meaning;
  for (const Path& path : paths) {
    if (is_direct && path.has_parameter_factor) continue;
    meaning.insert({fmt::format("{}{}", fmt::join(path.steps, ", "), is_direct ? "" : ", times a parameter"),
                    path.data});
  }
  return meaning;
}

}  // namespace jrjc::audit

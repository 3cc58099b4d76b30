// Calls that no signature describes: those that take a function, and the library's forms.

#include <algorithm>
#include <array>

#include "compiler/check/context.h"
#include "compiler/check/laplace_names.h"
#include "compiler/check/names.h"

namespace jrjc::check {
namespace {

using ast::Expression;
using ast::Parameter;

constexpr auto higher_order = std::to_array<std::string_view>({"algebra_solver",
                                                               "algebra_solver_newton",
                                                               "dae",
                                                               "dae_tol",
                                                               "integrate_1d",
                                                               "integrate_ode",
                                                               "integrate_ode_adams",
                                                               "integrate_ode_bdf",
                                                               "integrate_ode_rk45",
                                                               "map_rect",
                                                               "ode_adams",
                                                               "ode_adams_tol",
                                                               "ode_adjoint_tol_ctl",
                                                               "ode_bdf",
                                                               "ode_bdf_tol",
                                                               "ode_ckrk",
                                                               "ode_ckrk_tol",
                                                               "ode_rk45",
                                                               "ode_rk45_tol",
                                                               "reduce_sum",
                                                               "reduce_sum_static",
                                                               "solve_newton",
                                                               "solve_newton_tol",
                                                               "solve_powell",
                                                               "solve_powell_tol"});
constexpr auto library_forms = std::to_array<std::string_view>({"require", "require_shape", "with_partials"});

const Type int_type{BaseType::Int};
const Type real_type{BaseType::Real};
const Type vector_type{BaseType::Vector};
const Type ints_type{BaseType::Int, 1};
const Type reals_type{BaseType::Real, 1};

/// How a higher-order function is called, and how it calls its function.
struct Form {
  /// With the parameters that follow the function argument.
  ast::Function call;
  /// With the parameters that the function must start with.
  ast::Function callback;
  /// Whether further arguments are passed on to the function.
  bool forwards = true;
};

void append(std::vector<Parameter>& parameters, const std::vector<Parameter>& more) {
  parameters.insert(parameters.end(), more.begin(), more.end());
}

/// The two tolerances and the most steps.
std::vector<Parameter> controls(const std::string& name, const Type& steps) {
  const bool finds_root = name.starts_with("solve_") || name.starts_with("algebra_");
  return {{real_type, "rel_tol", true},
          {real_type, finds_root ? "function_tol" : "abs_tol", true},
          {steps, "max_num_steps", true}};
}

/// Of the solvers that pass any further arguments on.
Form variadic_form(const std::string& name) {
  Form form{{name, {BaseType::Vector, 1}, {{vector_type, "y0"}, {real_type, "t0"}, {reals_type, "times"}}},
            {"f", vector_type, {{real_type, "t"}, {vector_type, "y"}}}};
  if (name.starts_with("solve_")) {
    form = {{name, vector_type, {{vector_type, "guess"}}}, {"f", vector_type, {{vector_type, "y"}}}};
  } else if (name.starts_with("dae")) {
    form.call.parameters = {
        {vector_type, "y0"}, {vector_type, "rates0"}, {real_type, "t0", true}, {reals_type, "times", true}};
    form.callback.parameters.push_back({vector_type, "rates"});
  } else if (name.starts_with("ode_adjoint")) {
    append(form.call.parameters, {{real_type, "rel_tol_forward", true},
                                  {vector_type, "abs_tol_forward", true},
                                  {real_type, "rel_tol_backward", true},
                                  {vector_type, "abs_tol_backward", true},
                                  {real_type, "rel_tol_quadrature", true},
                                  {real_type, "abs_tol_quadrature", true},
                                  {int_type, "max_num_steps", true},
                                  {int_type, "num_steps_between_checkpoints", true},
                                  {int_type, "interpolation_polynomial", true},
                                  {int_type, "solver_forward", true},
                                  {int_type, "solver_backward", true}});
  }
  if (name.ends_with("_tol")) append(form.call.parameters, controls(name, int_type));
  return form;
}

/// Of the older functions, which pass on parameters, real data and integer data, and may then take controls.
Form fixed_form(const std::string& name, std::size_t argument_count) {
  Form form{{name, {BaseType::Real, 2}, {{reals_type, "y0"}, {real_type, "t0"}, {reals_type, "times"}}},
            {"f", reals_type, {{real_type, "t"}, {reals_type, "y"}}}};
  std::vector<Parameter> passed{{reals_type, "theta"}, {reals_type, "x_r", true}, {ints_type, "x_i", true}};
  std::vector<Parameter> optional = controls(name, real_type);
  if (name == "integrate_1d") {
    form = {{name, real_type, {{real_type, "a"}, {real_type, "b"}}},
            {"f", real_type, {{real_type, "x"}, {real_type, "xc"}}}};
    optional.resize(1);
  } else if (!name.starts_with("integrate_")) {
    form = {{name, vector_type, {{vector_type, "y"}}}, {"f", vector_type, {{vector_type, "y"}}}};
    passed.front().type = vector_type;
  }
  form.forwards = false;
  append(form.callback.parameters, passed);
  for (Parameter& parameter : passed) parameter.type.array_depth += name == "map_rect" ? 1 : 0;
  append(form.call.parameters, passed);
  if (name != "integrate_ode" && name != "map_rect" && argument_count > form.call.parameters.size())
    append(form.call.parameters, optional);
  return form;
}

Form form_for(const std::string& name, const ast::Function& function, std::span<const Argument> arguments) {
  if (has_fixed_signature(name)) return fixed_form(name, arguments.size());
  if (!name.starts_with("reduce_sum")) return variadic_form(name);
  const bool has_slice = !function.parameters.empty() && function.parameters.front().type.array_depth > 0;
  const Parameter slice =
      has_slice ? function.parameters.front() : Parameter{arguments.front().type, "slice"};
  return {{name, real_type, {slice, {int_type, "grainsize"}}},
          {"f", real_type, {slice, {int_type, "start", true}, {int_type, "end", true}}}};
}

bool starts_as_required(const ast::Function& function, const Form& form) {
  const auto& required = form.callback.parameters;
  const std::size_t count = function.parameters.size();
  if (function.result != form.callback.result || count < required.size() ||
      (count > required.size() && !form.forwards)) {
    return false;
  }
  return std::ranges::equal(required, std::span(function.parameters).first(required.size()),
                            [](const Parameter& given, const Parameter& declared) {
                              return given.type == declared.type && (given.data_only || !declared.data_only);
                            });
}

/// The match, or why there is none.
std::variant<Match, std::string> match_function(const std::string& name, const ast::Function& function,
                                                std::span<const Argument> arguments) {
  Form form = form_for(name, function, arguments);
  const std::string_view own = function.name;
  if (own.ends_with("_rng") || own.ends_with("_lp") || own.ends_with("_jacobian") ||
      (is_density(own) && !name.starts_with("reduce_sum"))) {
    return fmt::format("its name must not end in '{}'", own.substr(stem(own).size()));
  }
  if (!starts_as_required(function, form)) {
    std::string expected = describe(form.callback);
    if (form.forwards) expected.insert(expected.size() - 1, ", ...");
    return fmt::format("it must be declared like '{}'", expected);
  }
  form.call.parameters.insert(form.call.parameters.end(),
                              function.parameters.begin() + std::ssize(form.callback.parameters),
                              function.parameters.end());
  auto outcome = match(form.call, {}, arguments);
  if (const auto* mismatch = std::get_if<Mismatch>(&outcome)) {
    return fmt::format("{}{}", mismatch->reason == Mismatch::Reason::Count ? "with it, the call " : "",
                       describe(*mismatch, form.call, arguments, 2));
  }
  return std::get<Match>(std::move(outcome));
}

/// The overloads that the first argument names, or none after an error.
std::span<const ast::Function* const> named_functions(Context& context, const Expression& expression) {
  const auto& call = std::get<ast::Call>(expression.node);
  const auto* name =
      call.arguments.size() < 2 ? nullptr : std::get_if<ast::Name>(&call.arguments.front().node);
  if (name != nullptr && !context.variables.contains(name->name)) {
    if (is_unnormalized(name->name)) check_suffix(context, name->name, call.arguments.front().location);
    const auto found = context.user->by_name.find(normalized(name->name));
    if (found != context.user->by_name.end()) return found->second;
  }
  context.diagnostics.error(
      name == nullptr ? expression.location : call.arguments.front().location,
      "'{}' takes the name of a function from the 'functions' block, then further arguments", call.name);
  return {};
}

void check_higher_order(Context& context, Expression& expression) {
  auto& call = std::get<ast::Call>(expression.node);
  const auto functions = named_functions(context, expression);
  if (functions.empty()) return;
  const auto rest = std::span(call.arguments).subspan(1);
  for (Expression& argument : rest) check_expression(context, argument);
  if (!std::ranges::all_of(rest, is_valid)) return;
  const std::vector<Argument> arguments = arguments_of(rest);
  if (const Type& sliced = arguments.front().type;
      call.name.starts_with("reduce_sum") && (sliced.array_depth == 0 || sliced.base == BaseType::Tuple)) {
    context.diagnostics.error(rest.front().location,
                              "'{}' slices an array of numbers, vectors or matrices, but this is {}",
                              call.name, to_string(sliced));
    return;
  }

  std::multimap<int, Choice> fits;
  std::string misses;
  for (const ast::Function* function : functions) {
    const auto outcome = match_function(call.name, *function, arguments);
    if (const auto* fit = std::get_if<Match>(&outcome)) {
      fits.emplace(fit->promotions, Choice{{function}, *fit});
    } else {
      misses += fmt::format("\n  {}\n    {}", describe(*function), std::get<std::string>(outcome));
    }
  }
  const std::string& name = functions.front()->name;
  if (fits.empty()) {
    context.diagnostics.error(expression.location, "'{}' cannot take '{}' with {}{}", call.name, name,
                              describe(arguments), misses);
  } else if (fits.count(fits.begin()->first) > 1) {
    context.diagnostics.error(expression.location, "several overloads of '{}' fit this call equally well",
                              name);
  } else {
    const Choice& choice = fits.begin()->second;
    Expression& first = call.arguments.front();
    first = {
        ast::Name{name, use_function(context, choice).function}, first.location, {BaseType::Function}, true};
    expression.type = choice.match.result;
    expression.is_data = context.block == Block::GeneratedQuantities;
  }
}

void check_library_form(Context& context, Expression& expression) {
  auto& call = std::get<ast::Call>(expression.node);
  if (call.arguments.empty() || (call.name == "with_partials" && call.arguments.size() % 2 == 0)) {
    context.diagnostics.error(expression.location, "'{}' cannot take {} arguments", call.name,
                              call.arguments.size());
  } else if (call.name == "with_partials") {
    for (Expression& argument : call.arguments)
      check_expression(context, argument, real_type, "each argument");
    expression.type = real_type;
  } else {
    check_expression(context, call.arguments.front(), int_type, "a condition");
    for (Expression& part : std::span(call.arguments).subspan(1)) check_printable(context, part);
    expression.type = {BaseType::Void};
  }
}

}  // namespace

bool is_variadic(const Context& context, std::string_view name) {
  return context.is_library() ? std::ranges::binary_search(library_forms, name)
                              : std::ranges::binary_search(higher_order, name) || parse_laplace_name(name);
}

bool has_fixed_signature(std::string_view name) {
  return name.starts_with("integrate_") || name.starts_with("algebra_") || name == "map_rect";
}

std::vector<std::string_view> higher_order_functions() {
  std::vector<std::string_view> names(higher_order.begin(), higher_order.end());
  for (const LaplaceName& name : laplace_names()) names.emplace_back(name.text);
  std::ranges::sort(names);
  return names;
}

void check_variadic(Context& context, Expression& expression) {
  if (context.is_library()) {
    check_library_form(context, expression);
  } else if (parse_laplace_name(std::get<ast::Call>(expression.node).name)) {
    check_laplace(context, expression);
  } else {
    check_higher_order(context, expression);
  }
}

}  // namespace jrjc::check

#include "compiler/terms/dependencies.h"

#include <algorithm>

#include "compiler/check/names.h"
#include "compiler/syntax/print.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"

namespace jrjc {
namespace {

using ast::Expression;

/// The name of the probability function that the call is or sums, and the position of the variate.
std::pair<std::string_view, std::size_t> probability_function(const Expression& expression) {
  const auto* call = std::get_if<ast::Call>(&expression.node);
  if (call == nullptr || call->arguments.empty()) return {};
  const bool is_sum = call->callee.function == nullptr && call->name.starts_with("reduce_sum");
  const std::string& name = is_sum ? std::get<ast::Name>(call->arguments.front().node).name : call->name;
  if (!check::is_conditional(name)) return {};
  return {name, is_sum ? 1 : 0};
}

void note_functions(const Expression& expression, Reach& reach) {
  if (!probability_function(expression).first.empty()) reach.probabilities.push_back(&expression);
  const ast::Function* function = nullptr;
  if (const auto* call = std::get_if<ast::Call>(&expression.node)) function = call->callee.function;
  if (const auto* name = std::get_if<ast::Name>(&expression.node)) function = name->function;
  if (function != nullptr && function->origin == ast::Function::Origin::User)
    reach.user_functions.insert(function);
}

/// The variable, if the expression asks only for its size.
const ast::Name* measured_variable(const Expression& expression) {
  if (!is_size_call(expression)) return nullptr;
  return std::get_if<ast::Name>(&std::get<ast::Call>(expression.node).arguments.front().node);
}

}  // namespace

Expressions steering_values(const Frames& frames) {
  Expressions values;
  for (const auto& frame : frames) {
    for (const Expression& value : frame->values) values.push_back(&value);
  }
  return values;
}

Expressions evaluated_expressions(const ast::Statement& statement) {
  const auto& node = statement.node;
  if (const auto* declaration = std::get_if<ast::Declaration>(&node)) {
    Expressions values = dimensions(declaration->type);
    if (declaration->initial) values.push_back(&*declaration->initial);
    return values;
  }
  if (const auto* assignment = std::get_if<ast::Assignment>(&node))
    return {&assignment->target, &assignment->value};
  if (const auto* increment = std::get_if<ast::Increment>(&node)) return {&increment->value};
  if (const auto* tilde = std::get_if<ast::Tilde>(&node)) return {&tilde->density};
  if (const auto* call = std::get_if<ast::CallStatement>(&node)) return {&call->call};
  if (const auto* result = std::get_if<ast::Return>(&node); result != nullptr && result->value)
    return {&*result->value};
  Expressions parts;
  if (const auto* message = std::get_if<ast::Message>(&node)) {
    for (const ast::Expression& part : message->parts) parts.push_back(&part);
  }
  return parts;
}

Names assigned_variables(const Expression& target) {
  if (const auto* indexed = std::get_if<ast::Indexed>(&target.node))
    return assigned_variables(*indexed->base);
  if (const auto* name = std::get_if<ast::Name>(&target.node)) return {name->name};
  Names names;
  ast::for_each_child(target, [&](const Expression& part) { names.merge(assigned_variables(part)); });
  return names;
}

Dependencies::Dependencies(const ast::Program& program) {
  for (const auto* block : {&program.data, &program.transformed_data, &program.parameters,
                            &program.transformed_parameters, &program.model}) {
    for_each_statement(
        *block, [](Frame& /*frame*/) {},
        [&](const ast::Statement& statement, const Frames& frames) { add_statement(statement, frames); });
    for (const ast::Statement& statement : *block) {
      const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
      if (declaration == nullptr) continue;
      if (block == &program.parameters) variables_[declaration->name].as_parameter = declaration;
      if (block == &program.data) variables_[declaration->name].is_input = true;
      if (block == &program.data || block == &program.transformed_data)
        variables_[declaration->name].as_data = declaration;
    }
  }
}

void Dependencies::add_statement(const ast::Statement& statement, const Frames& frames) {
  for (const auto& frame : frames) {
    if (frames_.insert(frame).second && !frame->variable.empty()) {
      for (const Expression& value : frame->values) variables_[frame->variable].sources.push_back(&value);
      if (frame->kind == Frame::Kind::Irregular)
        variables_[frame->variable].values.push_back(&frame->values[0]);
    }
  }
  Expressions sources = steering_values(frames);
  if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
    Variable& variable = variables_[declaration->name];
    for (const Expression* size : dimensions(declaration->type)) variable.sizes.push_back(size);
    if (!declaration->initial) return;
    variable.sources.push_back(&*declaration->initial);
    variable.values.push_back(&*declaration->initial);
  } else if (const auto* assignment = std::get_if<ast::Assignment>(&statement.node)) {
    sources.insert(sources.end(), {&assignment->target, &assignment->value});
    add_assignment(*assignment, sources);
  }
}

void Dependencies::add_assignment(const ast::Assignment& assignment, const Expressions& sources) {
  for (const std::string_view name : assigned_variables(assignment.target)) {
    Variable& variable = variables_[std::string(name)];
    variable.sources.insert(variable.sources.end(), sources.begin(), sources.end());
    variable.values.push_back(&assignment.value);
  }
}

const ast::Declaration* Dependencies::parameter(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second.as_parameter;
}

const ast::Declaration* Dependencies::data(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second.as_data;
}

bool Dependencies::is_input(std::string_view name) const {
  const auto found = variables_.find(name);
  return found != variables_.end() && found->second.is_input;
}

std::span<const Expression* const> Dependencies::values_of(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? std::span<const Expression* const>() : found->second.values;
}

Reach Dependencies::reach(Expressions roots, const std::function<bool(const Expression&)>& skips) const {
  Expressions pending = std::move(roots);
  Reach reach;
  Names measured;
  const auto push = [&](const Expressions& more) { pending.insert(pending.end(), more.begin(), more.end()); };
  while (!pending.empty()) {
    const Expression& expression = *pending.back();
    pending.pop_back();
    if (skips && skips(expression)) continue;
    note_functions(expression, reach);
    if (std::holds_alternative<ast::TargetValue>(expression.node)) {
      for (const auto& [name, variable] : variables_) {
        if (variable.as_parameter != nullptr) reach.parameters.insert(name);
      }
    }
    const ast::Name* size_of = measured_variable(expression);
    const ast::Name* name = size_of != nullptr ? size_of : std::get_if<ast::Name>(&expression.node);
    if (name == nullptr) {
      ast::for_each_child(expression, [&](const Expression& child) { pending.push_back(&child); });
      continue;
    }
    const auto found = variables_.find(variable_of(*name));
    if (found == variables_.end()) continue;
    const auto& [key, variable] = *found;
    if (measured.insert(key).second) push(variable.sizes);
    // A `for (x in container)` variable has no declared sizes: they are its container's.
    if ((size_of != nullptr && !variable.sizes.empty()) || !reach.variables.insert(key).second) continue;
    if (variable.as_parameter != nullptr) {
      reach.parameters.insert(key);
    } else {
      push(variable.sources);
    }
  }
  return reach;
}

bool Dependencies::is_likelihood(const Expression& expression) const {
  const auto [name, position] = probability_function(expression);
  if (name.empty()) return false;
  const Expression& variate = std::get<ast::Call>(expression.node).arguments[position];
  // `0 ~ normal(sum(theta), 1)` is a prior in disguise.
  if (constant_value(variate) == 0.0 && name.ends_with("pdf")) return false;
  if (!has_parameters(variate)) return true;
  // Data with parameters in place of their missing values.
  const Origins held = origins(variate);
  return held.are_unchanged && !held.data.empty();
}

Dependencies::Origins Dependencies::origins(const Expression& value) const {
  static constexpr std::string_view selections[] = {
      "to_vector", "to_row_vector", "to_array_1d", "to_array_2d", "to_matrix", "transpose",
      "head",      "tail",          "segment",     "row",         "col",       "block",
      "sub_col",   "sub_row",       "reverse",     "sort_asc"};
  Origins found;
  Names seen;
  Expressions pending{&value};
  const auto push = [&](const Expression& each) { pending.push_back(&each); };
  while (!pending.empty()) {
    const Expression& next = *pending.back();
    pending.pop_back();
    const auto* call = std::get_if<ast::Call>(&next.node);
    const auto* binary = std::get_if<ast::Binary>(&next.node);
    if (const auto* name = std::get_if<ast::Name>(&next.node)) {
      const auto entry = variables_.find(variable_of(*name));
      if (entry == variables_.end() || !seen.insert(entry->first).second) continue;
      if (entry->second.is_input) found.data.insert(entry->first);
      if (entry->second.as_parameter != nullptr) found.parameters.insert(entry->first);
      for (const Expression* each : entry->second.values) push(*each);
    } else if (const auto* indexed = std::get_if<ast::Indexed>(&next.node)) {
      push(*indexed->base);
    } else if (const auto* choice = std::get_if<ast::Conditional>(&next.node)) {
      push(*choice->if_true);
      push(*choice->if_false);
    } else if (binary != nullptr || (call != nullptr && !call->name.starts_with("append_"))) {
      found.are_unchanged =
          found.are_unchanged && call != nullptr && std::ranges::count(selections, call->name) > 0;
      // What is shifted, scaled or otherwise changed is written first, unless that is a number.
      const std::size_t before = pending.size();
      ast::for_each_child(next, [&](const Expression& operand) {
        if (pending.size() == before && !constant_value(operand) && !is_size_call(next)) push(operand);
      });
    } else {
      found.are_unchanged = found.are_unchanged && !std::holds_alternative<ast::Unary>(next.node);
      ast::for_each_child(next, push);
    }
  }
  return found;
}

bool Dependencies::is_evaluable(const Expression& expression, const Frames& frames) const {
  bool evaluable = true;
  ast::for_each_expression(expression, [&](const Expression& part) {
    if (const auto* name = std::get_if<ast::Name>(&part.node); name != nullptr && name->function == nullptr) {
      const auto is_index = [&](const auto& frame) { return frame->variable == name->name; };
      evaluable = evaluable && (data(name->name) != nullptr || std::ranges::any_of(frames, is_index));
    }
    const auto* call = std::get_if<ast::Call>(&part.node);
    const bool has_effect =
        call != nullptr && (call->name.ends_with("_lp") || call->name.ends_with("_jacobian"));
    evaluable = evaluable && !has_effect && !std::holds_alternative<ast::TargetValue>(part.node);
  });
  return evaluable;
}

bool Dependencies::is_evaluable(const Frames& frames) const {
  return std::ranges::none_of(frames,
                              [](const auto& frame) { return frame->kind == Frame::Kind::Irregular; }) &&
         std::ranges::all_of(steering_values(frames),
                             [&](const Expression* value) { return is_evaluable(*value, frames); });
}

std::string Dependencies::definitions(std::string_view name) const {
  std::string text(name);
  for (const Expression* source : variables_.find(name)->second.sources)
    text += " <- " + ast::to_source(*source);
  return text;
}

}  // namespace jrjc

#include "runtime/compare/variation.h"

#include <fmt/format.h>
#include <algorithm>

#include "jrjc/error.h"
#include "runtime/spaces/bound_model.h"
#include "runtime/summary/summarize.h"
#include "support/names.h"

namespace jrjc {
namespace {

void check_name(const std::string& name, const TargetSpec& target) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("--vary {}: {}", printable(name), reason));
  };
  const auto declares = [&](const std::shared_ptr<const CheckedProgram>& program) {
    return program && std::ranges::count(data_names(*program), name) > 0;
  };
  const auto model_declares = [&](const ModelSpec& model) { return declares(program_of(model, target)); };
  if (!declares(target.family_source) && std::ranges::none_of(target.models, model_declares))
    refuse("no data block declares it. To vary a number that a program spells out, declare it as data");
  if (std::ranges::any_of(target.grid_values,
                          [&](const std::string& value) { return value.starts_with(name + '='); }))
    refuse("it is an option of the grid");
}

}  // namespace

VariedData read_varied(const std::string& argument, const TargetSpec& target) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || equals + 1 == argument.size())
    throw InputError(fmt::format("--vary {}: write NAME=A,B,C", printable(argument)));
  VariedData varied{argument.substr(0, equals)};
  check_name(varied.name, target);
  std::string list = '[' + argument.substr(equals + 1) + ']';
  // JSON wants a digit before the point.
  for (std::size_t i = 1; i < list.size(); ++i) {
    if (list[i] == '.' && std::string_view("[,- ").find(list[i - 1]) != std::string_view::npos)
      list.insert(i, "0");
  }
  const JsonNode values = parse_json(list, "--vary " + varied.name);
  for (const JsonNode& value : values.elements()) {
    if (std::ranges::count(varied.values, value.compact()) > 0) value.refuse("this value is listed twice");
    DataSet().add_value(varied.name, varied.values.emplace_back(value.compact()), "--vary " + varied.name);
  }
  if (varied.values.empty()) values.refuse("expected at least one value");
  return varied;
}

bool is_bound(const std::string& name, const TargetSpec& target, const DataSet& data) {
  return data.contains(name) || std::ranges::any_of(target.models, [&](const ModelSpec& model) {
           return model.own_data.contains(name);
         });
}

void assign(const std::string& name, const std::string& value, TargetSpec& target, DataSet& data) {
  DataSet assigned;
  assigned.add_value(name, value, "--vary " + name);
  if (target.family) data = data.overlaid(assigned);
  bool is_shared = false;
  for (ModelSpec& model : target.models) {
    const auto program = program_of(model, target);
    if (!program || std::ranges::count(data_names(*program), name) == 0) continue;
    if (model.own_data.contains(name)) model.own_data = model.own_data.overlaid(assigned);
    is_shared = is_shared || !model.own_data.contains(name);
  }
  if (is_shared) data = data.overlaid(assigned);
}

void add_variation(const std::string& value, RunSummary found, RunSummary& summary) {
  const auto reference = std::ranges::find(found.models, summary.reference_model, &ModelSummary::name);
  for (ModelSummary& model : found.models)
    model.log_bayes_factor =
        reference == found.models.end() ? Estimate() : log_factor_between(model, *reference);
  for (const Warning& warning : found.warnings) {
    if (std::ranges::count(summary.warnings, warning.text, &Warning::text) == 0)
      summary.warnings.push_back(
          {fmt::format("At {}={}: {}", summary.varied, value, warning.text), warning.serious, warning.topic});
  }
  const bool reliable = found.reliable();
  summary.variations.push_back({value, std::move(found.models), std::move(found.inclusion), reliable});
}

}  // namespace jrjc

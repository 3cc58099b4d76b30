#include "compiler/audit/conditioning.h"

#include <algorithm>
#include <map>

#include "compiler/terms/symbolic.h"

namespace jrjc::audit {

using ast::Expression;

bool is_scaling_statistic(const Expression& value, const Dependencies& dependencies) {
  if (!is_statistic(value)) return false;
  const Expression* table = &library_call(value)->arguments.front();
  const auto is_line = [](const ast::Subscript& subscript) {
    return subscript.is_range ? !subscript.lower && !subscript.upper : subscript.lower->type.is_scalar();
  };
  if (const auto* indexed = std::get_if<ast::Indexed>(&table->node)) {
    if (std::ranges::all_of(indexed->subscripts, is_line)) table = &*indexed->base;
  } else if (const ast::Call* call = library_call(*table)) {
    if (call->name == "col" || call->name == "row") table = &call->arguments.front();
  }
  return dependencies.is_evaluable(*table, {});
}

Names circular_variables(const DensityTerms& density, std::span<const Term* const> terms) {
  const Dependencies& dependencies = density.dependencies;
  const auto is_given = [&](const Expression& part) { return is_scaling_statistic(part, dependencies); };
  // For each observed variable, the variables that its distribution reads.
  std::map<std::string_view, Names> reads;
  for (const Term* term : terms) {
    for (const Expression* probability : dependencies.reach({&term->value}).probabilities) {
      const ast::Call* call = library_call(*probability);
      if (call == nullptr) continue;
      Expressions inputs;
      for (const Expression& argument : std::span(call->arguments).subspan(1)) inputs.push_back(&argument);
      if (term->lower) inputs.push_back(&*term->lower);
      if (term->upper) inputs.push_back(&*term->upper);
      const Names read = dependencies.reach(inputs, is_given).variables;
      for (const std::string_view name : dependencies.origins(call->arguments.front()).data) {
        if (density.observed.contains(name)) reads[name].insert(read.begin(), read.end());
      }
    }
  }
  const auto is_left = [&](std::string_view name) { return reads.contains(name); };
  const auto is_settled = [&](const auto& entry) { return std::ranges::none_of(entry.second, is_left); };
  for (std::size_t erased = 1; erased > 0;) erased = std::erase_if(reads, is_settled);
  Names circular;
  for (const auto& [name, read] : reads) circular.insert(name);
  return circular;
}

}  // namespace jrjc::audit

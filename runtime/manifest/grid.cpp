#include "runtime/manifest/grid.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "support/names.h"

namespace jrjc {
namespace {

/// Each is compiled, and each chain makes a pilot run in each.
constexpr std::size_t most_models = 4096;

/// Scaled so that the largest is 1.
std::vector<double> read_weights(const JsonNode& option, const JsonNode* all_weights) {
  std::vector<double> weights(option.elements().size(), 1);
  if (weights.empty()) option.refuse("expected at least one value");
  const JsonNode* given = all_weights != nullptr ? all_weights->find(option.key) : nullptr;
  if (given == nullptr) return weights;
  if (given->elements().size() != weights.size()) {
    given->refuse(fmt::format("expected {} weights, one for each value; found {}", weights.size(),
                              given->children.size()));
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] = given->children[i].number();
    if (weights[i] < 0) given->children[i].refuse("expected a weight of 0 or more");
  }
  const double largest = std::ranges::max(weights);
  if (largest == 0) given->refuse("some weight must be positive");
  for (double& weight : weights) weight /= largest;
  return weights;
}

void refuse_repeats(const JsonNode& option) {
  for (const JsonNode& value : option.children) {
    const auto is_same = [&](const JsonNode& other) {
      const bool are_numbers = value.kind == JsonNode::Kind::Number && other.kind == value.kind;
      return are_numbers ? value.number() == other.number() : value.compact() == other.compact();
    };
    if (std::any_of(option.children.data(), &value, is_same)) value.refuse("this value is listed twice");
  }
}

/// The later option varies faster. A value whose weight is 0 has no models.
void cross(const JsonNode& option, std::span<const double> weights, TargetSpec& target) {
  if (target.models.size() * weights.size() > most_models)
    option.refuse(fmt::format("a grid may have at most {} combinations", most_models));
  refuse_repeats(option);
  const std::size_t first = target.grid_values.size();
  for (const JsonNode& value : option.children)
    target.grid_values.push_back(option.key + '=' + value.compact());
  std::vector<ModelSpec> crossed;
  for (const ModelSpec& partial : target.models) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] == 0) continue;
      ModelSpec& model = crossed.emplace_back(partial);
      model.name += (model.name.empty() ? "" : ",") + target.grid_values[first + i];
      model.own_data.add_value(option.key, option.children[i].compact(), option.children[i].where);
      model.weight = partial.weight.value_or(1) * weights[i];
      model.grid_values.push_back(first + i);
    }
  }
  target.models = std::move(crossed);
}

}  // namespace

void expand_grid(TargetSpec& target) {
  if (!target.family || target.family->at("type").string() != "grid") return;
  const JsonNode grid = *std::exchange(target.family, std::nullopt);
  grid.allow_only({"type", "script", "options", "prior_weights"});
  const JsonNode& options = grid.at("options");
  if (options.members().empty()) options.refuse("expected at least one data variable with its values");
  const JsonNode* weights = grid.find("prior_weights");
  for (const JsonNode& entry :
       weights != nullptr ? std::span(weights->members()) : std::span<const JsonNode>()) {
    if (options.find(entry.key) == nullptr)
      entry.refuse(fmt::format("there is no option '{}'", printable(entry.key)));
  }
  target.models_where = grid.where;
  target.models = {{.where = grid.where, .source = std::exchange(target.family_source, nullptr)}};
  for (const JsonNode& option : options.children) cross(option, read_weights(option, weights), target);
}

}  // namespace jrjc

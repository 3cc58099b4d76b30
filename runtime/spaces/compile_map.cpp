#include <fmt/format.h>
#include <algorithm>

#include "compiler/maps/stored_identity.h"
#include "compiler/terms/trees.h"
#include "runtime/spaces/map_move.h"
#include "support/threads.h"

namespace jrjc {
namespace {

/// The program with nothing after its parameters. Its log density is the log Jacobian of their constraints.
std::shared_ptr<const Model> compile_constraints(const BoundModel& model, ModelOptions options) {
  options.value = options.draws = options.unconstrain = true;
  options.gradient = false;
  ast::Program tree = model.program->tree();
  tree.transformed_parameters = tree.model = tree.generated_quantities = {};
  const auto program = trees::with_tree(model.program, std::move(tree), "parameters only");
  return compile_model(*program, model.data, options);
}

syntax::Fragment fragment_of(const JsonNode& node) { return {node.string(), node.location}; }

/// Of a field that may be absent.
std::span<const JsonNode> list_in(const JsonNode& object, std::string_view field) {
  const JsonNode* list = object.find(field);
  return list != nullptr ? std::span(list->elements()) : std::span<const JsonNode>();
}

std::vector<maps::Slot> read_slots(const JsonNode& direction, std::span<const Variable> parameters) {
  direction.allow_only({"draw", "let", "map"});
  std::vector<maps::Slot> slots;
  for (const Variable& parameter : parameters) {
    Type type{plain_type(parameter)};
    if (type.base == BaseType::Invalid) {
      direction.refuse(fmt::format(
          "a map cannot move '{}' ({}): tuples, complex numbers, unit vectors and sum-to-zero matrices "
          "are not supported",
          parameter.name, parameter.location));
    }
    type.array_depth = static_cast<int>(parameter.shape.size()) - rank(type);
    slots.push_back({parameter.name, type});
  }
  for (const JsonNode& node : list_in(direction, "draw")) {
    std::optional<maps::Slot> draw = maps::read_draw(fragment_of(node));
    if (!draw)
      node.refuse(R"~(expected a draw such as "real u ~ normal(0, 1)", of the type int, real or vector[n])~");
    slots.push_back(*std::move(draw));
  }
  return slots;
}

/// The part that both directions have.
maps::Definition read_shared(const JsonNode& transition, const TargetSpec& target,
                             const std::vector<std::string>& member_variables) {
  maps::Definition shared{.member_variables = member_variables};
  if (const JsonNode* functions = transition.find("functions")) {
    std::vector include_paths{target.manifest.parent_path()};
    include_paths.insert(include_paths.end(), target.include_paths.begin(), target.include_paths.end());
    shared.functions = syntax::parse_functions(target.function_file(*functions), include_paths);
    shared.functions_path = functions->string();
  }
  for (const JsonNode& node : list_in(transition, "data")) shared.data.push_back(fragment_of(node));
  return shared;
}

/// `definition` has its slots.
void read_direction(const JsonNode& direction, maps::Definition& definition) {
  const auto has = [](std::span<const maps::Slot> slots, const std::string& name) {
    return std::ranges::find(slots, name, &maps::Slot::name) != slots.end();
  };
  definition.location = direction.location;
  for (const JsonNode& node : list_in(direction, "let")) definition.statements.push_back(fragment_of(node));
  const JsonNode* map = direction.find("map");
  for (const JsonNode& entry : map != nullptr ? std::span(map->members()) : std::span<const JsonNode>()) {
    if (!has(definition.destination, entry.key))
      entry.refuse("neither a parameter of the destination nor a draw of the opposite direction");
    definition.values.emplace(entry.key, fragment_of(entry));
  }
  for (const maps::Slot& slot : definition.destination) {
    if (definition.values.contains(slot.name) || has(definition.source, slot.name)) continue;
    direction.refuse(
        fmt::format("the mapping is incomplete: \"map\" must give '{}', {}", slot.name,
                    slot.draw ? "which the opposite direction draws" : "a parameter of the destination"));
  }
}

}  // namespace

std::shared_ptr<const CompiledMap> compile_map(const JsonNode& transition, const TargetSpec& target,
                                               const BoundModel& from, const BoundModel& to,
                                               const std::vector<std::string>& member_variables,
                                               const SpaceOptions& options, Space& space) {
  if (!from.program || !to.program)
    transition.refuse("a map needs two Stan programs, not a model of the host");
  const maps::Definition shared = read_shared(transition, target, member_variables);
  const std::array models{&from, &to};
  const std::array directions{&transition.at("forward"), &transition.at("reverse")};
  const std::array slots{read_slots(*directions[0], from.parameters),
                         read_slots(*directions[1], to.parameters)};

  const auto map = std::make_shared<CompiledMap>();
  std::array definitions{shared, shared};
  std::array<maps::CheckedMap, 2> checked;
  for (std::size_t i = 0; i < 2; ++i) {
    maps::Definition& definition = definitions.at(i);
    definition.source = slots.at(i);
    definition.destination = slots.at(1 - i);
    read_direction(*directions.at(i), definition);
    checked.at(i) = check_map(definition, target.functions);
    CompiledMap::End& end = map->ends.at(i);
    end.where = directions.at(i)->where;
    const std::vector<Variable>& before = models.at(i)->parameters;
    for (const Variable& parameter : models.at(1 - i)->parameters) {
      const auto namesake = std::ranges::find(before, parameter.name, &Variable::name);
      if (namesake != before.end() && namesake->type == parameter.type &&
          !definition.values.contains(parameter.name) && !checked.at(i).assigns(parameter.name))
        end.unchanged.push_back(parameter.name);
    }
  }

  ModelOptions compilation = options.compilation;
  compilation.member_variables = member_variables;
  const bool is_one_model = &from == &to;
  in_parallel(is_one_model ? 3 : 4, options.threads, [&](std::size_t task) {
    const std::size_t i = task % 2;
    if (task < 2) {
      map->ends.at(i).code = compile_map_code(checked.at(i), models.at(i)->data, compilation);
    } else {
      map->ends.at(i).constraints = compile_constraints(*models.at(i), compilation);
    }
  });
  if (is_one_model) map->ends[1].constraints = map->ends[0].constraints;

  for (std::size_t i = 0; i < 2; ++i) {
    for (const std::string& digest : stored_identity(definitions.at(i), checked.at(i))) {
      space.fingerprints.push_back({"the program of a map transition", digest});
      space.fingerprints.push_back({"the data of a map transition", map->ends.at(i).code.data_fingerprint});
    }
  }
  for (const auto& source : shared.functions.sources) space.inputs.emplace_back(source->name);
  return map;
}

}  // namespace jrjc

#include <fmt/format.h>
#include <algorithm>

#include "runtime/spaces/edited_program.h"
#include "runtime/spaces/map_move.h"
#include "runtime/spaces/map_source.h"
#include "support/threads.h"

namespace jrjc {
namespace {

/// The program with nothing after its parameters. Its log density is the log Jacobian of their constraints.
std::shared_ptr<const CheckedProgram> parameters_only(std::shared_ptr<const CheckedProgram> whole) {
  return edit_program(std::move(whole), "parameters only", [](ast::Program& tree) {
    tree.transformed_parameters.clear();
    tree.model.clear();
    tree.generated_quantities.clear();
  });
}

MapPrelude read_prelude(const JsonNode& transition, const TargetSpec& target,
                        std::span<const std::string> member_variables) {
  MapPrelude prelude;
  if (const JsonNode* functions = transition.find("functions")) {
    static_cast<void>(target.resolve(*functions));
    prelude.functions = functions->string();
  }
  for (const std::string& name : member_variables) prelude.data += fmt::format("  int {};\n", name);
  if (const JsonNode* data = transition.find("data")) {
    for (const JsonNode& declaration : data->elements()) {
      prelude.data +=
          fmt::format("  {}{}\n", declaration.string(), declaration.string().ends_with(';') ? "" : ";");
    }
  }
  return prelude;
}

std::vector<std::string> unchanged_parameters(const JsonNode& direction, const BoundModel& source,
                                              const BoundModel& destination) {
  const JsonNode* map = direction.find("map");
  std::vector<std::string> names;
  for (const Variable& parameter : destination.parameters) {
    const auto namesake = std::ranges::find(source.parameters, parameter.name, &Variable::name);
    if (namesake != source.parameters.end() && namesake->type == parameter.type &&
        (map == nullptr || map->find(parameter.name) == nullptr)) {
      names.push_back(parameter.name);
    }
  }
  return names;
}

/// One of the six programs.
struct Job {
  std::shared_ptr<const Model>* result;
  const BoundModel* model;
  ModelOptions options;
  /// Empty for the model's constraints.
  SourceFile source;
  std::shared_ptr<const CheckedProgram> program;
};

}  // namespace

std::shared_ptr<const CompiledMap> compile_map(const JsonNode& transition, const TargetSpec& target,
                                               const BoundModel& from, const BoundModel& to,
                                               const std::vector<std::string>& member_variables,
                                               const SpaceOptions& options, Space& space) {
  if (!from.program || !to.program)
    transition.refuse("a map needs two Stan programs, not a model of the host");
  const MapPrelude prelude = read_prelude(transition, target, member_variables);
  const std::array models{&from, &to};
  const std::array directions{&transition.at("forward"), &transition.at("reverse")};
  const std::array slots{read_slots(*directions[0], from.parameters),
                         read_slots(*directions[1], to.parameters)};

  const auto needing = [&](bool gradient, std::initializer_list<std::string> tables) {
    ModelOptions compilation = options.compilation;
    compilation.value = compilation.draws = !gradient;
    compilation.gradient = gradient;
    compilation.unconstrain = tables.size() == 0;
    compilation.member_variables = member_variables;
    compilation.member_variables.insert(compilation.member_variables.end(), tables);
    return compilation;
  };
  const auto map = std::make_shared<CompiledMap>();
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < 2; ++i) {
    CompiledMap::End& end = map->ends.at(i);
    const JsonNode& direction = *directions.at(i);
    const BoundModel* model = models.at(i);
    end.where = direction.where;
    end.draws = slots.at(i).size() - model->parameters.size();
    end.unchanged = unchanged_parameters(direction, *model, *models.at(1 - i));
    const std::string name = direction.where + ", as a program";
    jobs.push_back({&end.mapping,
                    model,
                    needing(true, {"jrjc_from", "jrjc_to"}),
                    {name, mapping_program(prelude, direction, slots.at(i), slots.at(1 - i))}});
    if (end.draws > 0) {
      jobs.push_back({&end.drawing,
                      model,
                      needing(false, {"jrjc_from"}),
                      {name, drawing_program(prelude, slots.at(i))}});
    }
    jobs.push_back({&end.constraints, model, needing(false, {})});
  }

  std::vector include_paths{target.manifest.parent_path()};
  include_paths.insert(include_paths.end(), target.include_paths.begin(), target.include_paths.end());
  in_parallel(jobs.size(), options.threads, [&](std::size_t i) {
    Job& job = jobs[i];
    job.program = job.source.text.empty() ? parameters_only(job.model->program)
                                          : check_source(job.source, include_paths, target.functions);
    *job.result = compile_model(*job.program, job.model->data, job.options);
  });
  for (const Job& job : jobs) {
    if (!job.source.text.empty()) record_model("a map transition", job.program.get(), **job.result, space);
  }
  return map;
}

}  // namespace jrjc

#include "runtime/spaces/family/compiled_family.h"

#include <fmt/format.h>
#include <algorithm>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/model/differences.h"
#include "runtime/priors/audit.h"
#include "runtime/spaces/constraints.h"
#include "runtime/spaces/family/family.h"
#include "runtime/spaces/plan_search.h"
#include "runtime/spaces/prior_audit.h"
#include "support/digest.h"
#include "support/names.h"

namespace jrjc::family {
namespace {

std::string member_variable(const Request& request, std::string_view field, std::size_t rank) {
  const JsonNode& node = request.manifest.at(field);
  const std::string& name = node.string();
  const auto is_wanted = [&](const ast::Statement& statement) {
    const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
    return declaration != nullptr && declaration->name == name && declaration->type.base == BaseType::Int &&
           declaration->type.array_sizes.size() == rank;
  };
  if (std::ranges::none_of(request.program->tree().data, is_wanted)) {
    node.refuse(fmt::format("the data block of {} must declare '{}' as {}",
                            request.program->sources().front()->name, printable(name),
                            rank == 0 ? "an int" : "an array of int"));
  }
  for (const DataSet::Binding& binding : request.data.bindings()) {
    if (binding.name != name) continue;
    throw InputError(
        fmt::format("{}: '{}' is bound twice: here and at {}. The sampler supplies it; leave it out",
                    binding.origin, name, node.where));
  }
  return name;
}

}  // namespace

Space load_family(const TargetSpec& target, std::shared_ptr<const CheckedProgram> program,
                  const DataSet& data, const SpaceOptions& options) {
  const Request request{target, target.family.value(), std::move(program), data, options};
  const JsonNode& type = request.manifest.at("type");
  if (type.string() != "subset" && type.string() != "count")
    type.refuse(R"(expected "subset", "count" or "grid")");
  return type.string() == "subset" ? load_subset_family(request) : load_count_family(request);
}

CompiledFamily compile_family(const Request& request, bool with_indices, Space& space) {
  const SpaceOptions& options = request.options;
  CompiledFamily family{.member_variables = {member_variable(request, "size", 0)}, .options = options};
  family.options.note = SpaceOptions().note;
  if (with_indices) family.member_variables.push_back(member_variable(request, "indices", 1));
  for (const std::string& warning : request.program->warnings()) options.note(warning);
  review_unused_data(request.target, request.data, data_names(*request.program), options);

  ModelOptions compilation = options_for_sampling(options, true);
  // A subset family shapes its proposals by the gradient, for which differences will do.
  compilation.gradient = compilation.gradient || (with_indices && has_all_pullbacks(*request.program));
  compilation.member_variables = family.member_variables;
  family.bound = {.name = std::filesystem::path(request.program->sources().front()->name).stem().string(),
                  .program = request.program,
                  .shape = shape_of(*request.program),
                  .data = request.data,
                  .kernel = options.kernel};
  if (!with_indices) prepare_for_search(*request.program, family.bound.shape, compilation);
  family.bound.model =
      compile_model(*request.program, ShapeRecorder(request.data, family.bound.shapes), compilation);
  record_model("the family", request.program.get(), *family.bound.model, space);
  JsonNode definition = request.manifest;
  std::erase_if(definition.children, [](const JsonNode& field) { return field.key == "script"; });
  space.fingerprints.push_back({"the definition of the family", sha256(definition.compact())});
  space.fingerprints.push_back(
      {"the adaptation of moves", fmt::format("--adapt-move-weights {}", options.adapt_move_weights)});
  return family;
}

std::vector<Variable> parameters_of(const Evaluator& evaluator) {
  std::vector<Variable> parameters = evaluator.variables();
  std::erase_if(parameters,
                [](const Variable& variable) { return variable.kind != Variable::Kind::Parameter; });
  return parameters;
}

void check_init(const DataSet& init, std::span<const Variable> smaller, std::span<const Variable> larger) {
  check_init_names(init, larger);
  for (const DataSet::Binding& binding : init.bindings()) {
    for (std::size_t i = 0; i < larger.size(); ++i) {
      if (larger[i].kind != Variable::Kind::Parameter || larger[i].name != binding.name ||
          larger[i].shape == smaller[i].shape)
        continue;
      throw InputError(
          fmt::format("{}: '{}' cannot be given a starting value: its size differs between the "
                      "members of the family",
                      binding.origin, binding.name));
    }
  }
}

Audit audit_members(const CompiledFamily& family, std::vector<Member> members, Space& space,
                    const std::function<std::vector<Member>()>& more) {
  AuditedModel model = audited(family.bound);
  model.member_variables = family.member_variables;
  Audit audit = audit_family(model, std::move(members), audit_options(family.options), more);
  record_audit(audit, space);
  return audit;
}

std::vector<std::size_t> checked_sizes(std::size_t least, std::size_t most) {
  std::vector<std::size_t> sizes;
  for (std::size_t size = least; size < most; size += size - least < 32 ? 1 : size - least)
    sizes.push_back(size);
  sizes.push_back(most);
  return sizes;
}

Arrangement arrangement_of(const Variable& parameter) {
  const std::string& type = parameter.type;
  if (parameter.name.find('.') != std::string::npos) return {{parameter.coordinate_count}, 0};
  std::vector<std::size_t> axes(parameter.shape.begin(), parameter.shape.end());
  if (type == "matrix") std::swap(axes.back(), axes[axes.size() - 2]);
  const Entries entries = entries_of(parameter);
  if (entries == Entries::Plain) return {axes, axes.size()};

  if (entries == Entries::Weights || entries == Entries::Centred) {
    axes.back() -= std::min<std::size_t>(axes.back(), 1);
  } else if (type.ends_with("matrix") || type.starts_with("cholesky")) {
    axes.resize(axes.size() - 2);
    std::size_t elements = 1;
    for (const std::size_t size : axes) elements *= size;
    axes.push_back(elements == 0 ? 0 : parameter.coordinate_count / elements);
  }
  return {axes, axes.size() - 1};
}

}  // namespace jrjc::family

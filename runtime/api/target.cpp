#include "jrjc/target.h"

#include <fmt/format.h>

#include <algorithm>

#include "jrjc/error.h"
#include "runtime/manifest/grid.h"
#include "runtime/manifest/target_spec.h"
#include "support/host_boundary.h"
#include "support/names.h"

namespace jrjc {

Target::Target() : spec_(std::make_shared<TargetSpec>()) {}

Target Target::from_files(std::span<const std::filesystem::path> paths,
                          std::span<const std::filesystem::path> include_paths,
                          const std::vector<HostFunction>& functions) {
  const LibraryScope scope;
  Target target;
  *target.spec_ = read_target(paths, include_paths, functions);
  return target;
}

Target Target::from_family(const Program& program, std::string_view json) {
  const LibraryScope scope;
  Target target;
  TargetSpec& spec = *target.spec_;
  spec.schema = TargetSpec::Schema::Jrjc;
  spec.family = parse_json(json, "<family>", "family");
  if (const JsonNode* script = spec.family->find("script"))
    script->refuse("the program is given in code, so leave this out");
  spec.family_source = program.checked();
  spec.read_function_files(*spec.family);
  spec.manifest_text = json;
  expand_grid(spec);
  return target;
}

TargetSpec& Target::own_spec() {
  if (spec_->family) spec_->family->refuse("nothing can be added to a family");
  if (!spec_->grid_values.empty())
    throw InputError(spec_->models_where + ": nothing can be added to a family");
  if (spec_.use_count() > 1) spec_ = std::make_shared<TargetSpec>(*spec_);
  return *spec_;
}

Target& Target::add_model(const std::string& name, const Program& program, std::optional<double> prior,
                          const Data& own) {
  own_spec().models.push_back(
      {name, fmt::format("model '{}'", name), program.checked(), prior, own.values()});
  for (const std::filesystem::path& file : own.values().files()) spec_->add_file(file);
  return *this;
}

Target& Target::add_model(const std::string& name, HostModel model, std::optional<double> prior) {
  model.log_joint = as_callback(std::move(model.log_joint));
  model.log_joint_gradient = as_callback(std::move(model.log_joint_gradient));
  own_spec().models.push_back({name, fmt::format("model '{}'", name), std::move(model), prior});
  return *this;
}

Target& Target::set_prior_weight(const std::string& name, double weight) {
  std::vector<ModelSpec>& models = own_spec().models;
  const auto model = std::ranges::find(models, name, &ModelSpec::name);
  if (model == models.end())
    throw InputError(fmt::format("the target has no model named '{}'", printable(name)));
  model->weight = weight;
  return *this;
}

Target& Target::add_transition(std::string_view json) {
  const LibraryScope scope;
  TargetSpec& spec = own_spec();
  JsonNode transition =
      parse_json(json, "<transition>", fmt::format("transitions[{}]", spec.transitions.size()));
  spec.read_function_files(transition);
  spec.transitions.push_back(std::move(transition));
  return *this;
}

Target& Target::add_move(HostMove move) {
  move.forward = as_callback(std::move(move.forward));
  move.reverse = as_callback(std::move(move.reverse));
  own_spec().host_moves.push_back(std::move(move));
  return *this;
}

}  // namespace jrjc

#include "jrjc/target.h"

#include <fmt/format.h>

#include "runtime/manifest/target_spec.h"

namespace jrjc {

Target::Target() : spec_(std::make_shared<TargetSpec>()) {}

Target Target::from_files(std::span<const std::filesystem::path> paths,
                          std::span<const std::filesystem::path> include_paths,
                          const std::vector<HostFunction>& functions) {
  Target target;
  *target.spec_ = read_target(paths);
  target.spec_->include_paths.assign(include_paths.begin(), include_paths.end());
  target.spec_->functions = functions;
  return target;
}

Target Target::from_family(const Program& program, std::string_view json) {
  Target target;
  TargetSpec& spec = *target.spec_;
  spec.schema = TargetSpec::Schema::Jrjc;
  spec.family = parse_json(json, "<family>", "family");
  if (const JsonNode* script = spec.family->find("script"))
    script->refuse("the program is given in code, so leave this out");
  spec.family_source = program.checked();
  return target;
}

TargetSpec& Target::own_spec() {
  if (spec_->family) spec_->family->refuse("nothing can be added to a family");
  if (spec_.use_count() > 1) spec_ = std::make_shared<TargetSpec>(*spec_);
  return *spec_;
}

Target& Target::add_model(const std::string& name, const Program& program, std::optional<double> prior,
                          const Data& own) {
  own_spec().models.push_back(
      {name, fmt::format("model '{}'", name), program.checked(), prior, own.values()});
  return *this;
}

Target& Target::add_model(const std::string& name, HostModel model, std::optional<double> prior) {
  own_spec().models.push_back({name, fmt::format("model '{}'", name), std::move(model), prior});
  return *this;
}

Target& Target::add_transition(std::string_view json) {
  std::vector<JsonNode>& transitions = own_spec().transitions;
  transitions.push_back(parse_json(json, "<transition>", fmt::format("transitions[{}]", transitions.size())));
  return *this;
}

Target& Target::add_move(HostMove move) {
  own_spec().host_moves.push_back(std::move(move));
  return *this;
}

}  // namespace jrjc

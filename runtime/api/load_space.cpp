#include "runtime/api/load_space.h"

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/spaces/bound_model.h"
#include "runtime/spaces/family/family.h"
#include "runtime/spaces/spaces.h"
#include "runtime/spaces/without_likelihood.h"
#include "support/threads.h"

namespace jrjc {
namespace {

Space load_family(const TargetSpec& target, const DataSet& data, const SpaceOptions& options) {
  std::shared_ptr<const CheckedProgram> program = target.family_source;
  if (!options.likelihood) {
    std::vector<std::string> member_variables;
    for (const char* field : {"size", "indices"}) {
      if (const JsonNode* name = target.family->find(field)) member_variables.push_back(name->text);
    }
    program = priors_alone({&program, 1}, std::move(member_variables), options).front();
  }
  return family::load_family(target, program, data, options);
}

TargetSpec with_priors_alone(TargetSpec target, const SpaceOptions& options) {
  std::vector<std::shared_ptr<const CheckedProgram>> programs;
  for (const ModelSpec& model : target.models) {
    if (!programs.emplace_back(program_of(model, target)))
      throw InputError(model.where + ": the likelihood of a host's model cannot be switched off");
  }
  programs = priors_alone(programs, {}, options);
  for (std::size_t i = 0; i < programs.size(); ++i) target.models[i].source = programs[i];
  return target;
}

Space load_models(const TargetSpec& target, const DataSet& data, const SpaceOptions& options) {
  const bool alone = target.schema == TargetSpec::Schema::None && target.models.size() == 1 &&
                     target.transitions.empty() && target.host_moves.empty();
  return alone ? load_single_model(target, data, options) : load_listed_models(target, data, options);
}

}  // namespace

Space load_space(const TargetSpec& target, const DataSet& data, const SpaceOptions& options) {
  // What is done on another thread leaves its notes for this one.
  std::vector<std::string> notes;
  SpaceOptions deferring = options;
  deferring.note = [&](std::string_view note) { notes.emplace_back(note); };
  Space space;
  if (target.family) {
    space = on_ample_stack([&] { return load_family(target, data, deferring); });
  } else if (options.likelihood) {
    space = load_models(target, data, options);
  } else {
    space = load_models(on_ample_stack([&] { return with_priors_alone(target, deferring); }), data, options);
  }
  for (const std::string& note : notes) options.note(note);
  space.inputs.insert(space.inputs.end(), target.files.begin(), target.files.end());
  return space;
}

}  // namespace jrjc

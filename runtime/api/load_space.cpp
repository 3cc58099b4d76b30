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

Space load_family(const TargetSpec& target, const DataSet& data, const SpaceOptions& options,
                  bool likelihood) {
  std::shared_ptr<const CheckedProgram> program = target.family_source;
  const JsonNode* indices = target.family->find("indices");
  if (!likelihood)
    program = without_likelihood(program, indices != nullptr ? indices->text : "", options.note);
  return family::load_family(target, program, data, options);
}

TargetSpec with_priors_alone(TargetSpec target, const SpaceOptions& options) {
  for (ModelSpec& model : target.models) {
    const std::shared_ptr<const CheckedProgram> program = program_of(model, target);
    if (!program) throw InputError(model.where + ": the likelihood of a host's model cannot be switched off");
    model.source = without_likelihood(program, "", options.note);
  }
  return target;
}

Space load_models(const TargetSpec& target, const DataSet& data, const SpaceOptions& options) {
  const bool alone = target.schema == TargetSpec::Schema::None && target.models.size() == 1 &&
                     target.transitions.empty() && target.host_moves.empty();
  return alone ? load_single_model(target, data, options) : load_listed_models(target, data, options);
}

}  // namespace

Space load_space(const TargetSpec& target, const DataSet& data, const SpaceOptions& options,
                 bool likelihood) {
  // What is done on another thread leaves its notes for this one.
  std::vector<std::string> notes;
  SpaceOptions deferring = options;
  deferring.note = [&](std::string_view note) { notes.emplace_back(note); };
  Space space;
  if (target.family) {
    space = on_ample_stack([&] { return load_family(target, data, deferring, likelihood); });
  } else if (likelihood) {
    space = load_models(target, data, options);
  } else {
    space = load_models(on_ample_stack([&] { return with_priors_alone(target, deferring); }), data, options);
  }
  for (const std::string& note : notes) options.note(note);
  space.inputs.insert(space.inputs.end(), target.files.begin(), target.files.end());
  return space;
}

}  // namespace jrjc

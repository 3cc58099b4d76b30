#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/shape_recorder.h"
#include "runtime/latent/shared_fit.h"
#include "runtime/manifest/target_spec.h"
#include "runtime/spaces/space.h"

namespace jrjc {

/// A model of a target, compiled and bound to its data.
struct BoundModel {
  std::string name;
  /// Null for a host's model.
  std::shared_ptr<const CheckedProgram> program;
  ProgramShape shape;
  DataSet data;
  DataShapes shapes;
  std::shared_ptr<const Model> model;
  std::vector<Variable> parameters;
  std::size_t dimension = 0;
  KernelSettings kernel;
  std::shared_ptr<const DrawLayout> layout;
};

/// Checks, compiles and binds the target's models in parallel, and finds that each has a starting point.
/// `with_jumps` says whether the density will often be wanted without its gradient. Adds the models'
/// fingerprints and files to `space`.
std::vector<BoundModel> bind_models(const TargetSpec& target, const DataSet& data,
                                    const SpaceOptions& options, bool with_jumps, Space& space);

/// Of a model that is no family.
inline SpaceModel whole_model(const std::shared_ptr<const BoundModel>& bound) {
  return {bound, {}, [layout = bound->layout](const Evaluator&) { return layout; }};
}

/// A starting point that has those values of `init` that the model knows.
State start_of(Evaluator& evaluator, const KernelSettings& kernel, const DataSet& init, Random& random);

/// For all chains of a run. Models with different numbers learn theirs independently.
SharedLatentFit share_latent_fit(const BoundModel& model, const SpaceOptions& options, std::size_t number);

// The parts of `bind_models`, for a space that compiles its own.

/// Null for a host's model.
std::shared_ptr<const CheckedProgram> program_of(const ModelSpec& spec, const TargetSpec& target);
/// What a kernel and `--init` need compiled.
ModelOptions options_for_sampling(const SpaceOptions& options, bool with_jumps);
/// Notes the data that is not among `declared`, or refuses it where the schema says so.
void review_unused_data(const TargetSpec& target, const DataSet& data, std::span<const std::string> declared,
                        const SpaceOptions& options);
/// Refuses a starting value for anything but `variables`. Those that are not parameters are ignored, since
/// the file may come from an earlier fit, but some value must be a parameter's.
void check_init_names(const DataSet& init, std::span<const Variable> variables);
/// `program` may be null.
void record_model(const std::string& subject, const CheckedProgram* program, const Model& model,
                  Space& space);

}  // namespace jrjc

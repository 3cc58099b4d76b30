#include "runtime/space/space.h"

#include "runtime/space/spaces.h"
#include "runtime/space/target_spec.h"

namespace jrjc {
namespace {

Space load_by_kind(const TargetSpec& target, const DataSet& data, const SpaceOptions& options) {
  if (target.family) target.family->refuse("model families are not supported; list the models");
  const bool alone = target.schema == TargetSpec::Schema::None && target.models.size() == 1 &&
                     target.transitions.empty() && target.host_moves.empty();
  return alone ? load_single_model(target, data, options) : load_listed_models(target, data, options);
}

}  // namespace

Space load_space(const TargetSpec& target, const DataSet& data, const SpaceOptions& options) {
  Space space = load_by_kind(target, data, options);
  if (!target.manifest.empty()) space.inputs.push_back(target.manifest);
  return space;
}

}  // namespace jrjc

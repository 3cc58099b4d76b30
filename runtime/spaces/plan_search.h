#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/spaces/bound_model.h"

namespace jrjc {

/// Adds to `compilation` what a search of the program evaluates.
void prepare_for_search(const CheckedProgram& program, const ProgramShape& shape, ModelOptions& compilation);

/// Plans the searches of one model, or of the members of a family, which share a compiled prior.
class SearchPlanner {
 public:
  /// `weighs` is as in search::Problem.
  SearchPlanner(const BoundModel& model, const SpaceOptions& options, bool weighs,
                std::vector<std::string> member_variables = {});

  /// There is no search where there can be only one mode, where the model is large, or where it has no
  /// gradient. Nothing is done until a chain asks.
  [[nodiscard]] SearchHandle plan(const Member& member = {}) const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  bool weighs_;
};

}  // namespace jrjc

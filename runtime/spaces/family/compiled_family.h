#pragma once

// What subset and count families share when they are loaded.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "runtime/priors/audit.h"
#include "runtime/spaces/bound_model.h"

namespace jrjc::family {

/// What a family is made from. It lasts only as long as the loading.
struct Request {
  const TargetSpec& target;
  const JsonNode& manifest;
  std::shared_ptr<const CheckedProgram> program;
  const DataSet& data;
  const SpaceOptions& options;
};

/// Immutable, and shared by the chains.
struct CompiledFamily {
  /// It has no layout or dimension, and its parameters are those of some member.
  BoundModel bound;
  /// The name of the size, then of the indices if there are any.
  std::vector<std::string> member_variables;
  /// Its `note` does nothing.
  SpaceOptions options;
};

Space load_subset_family(const Request& request);
Space load_count_family(const Request& request);

/// Compiles the program with the data variables that the fields `size` and, if `with_indices`, `indices` name
/// left open. Adds its fingerprints and files to `space`.
CompiledFamily compile_family(const Request& request, bool with_indices, Space& space);

std::vector<Variable> parameters_of(const Evaluator& evaluator);

/// Refuses a starting value for anything but a parameter whose shape is the same in both members.
void check_init(const DataSet& init, std::span<const Variable> smaller, std::span<const Variable> larger);

/// As `audit_family`. Adds what it finds to `space`, but for the divisors.
Audit audit_members(const CompiledFamily& family, std::vector<Member> members, Space& space,
                    const std::function<std::vector<Member>()>& more = {});

/// The sizes from `least` to `most` that are checked before sampling: all of the first few, and ever fewer.
std::vector<std::size_t> checked_sizes(std::size_t least, std::size_t most);

/// How a parameter's unconstrained coordinates are arranged: the sizes of its axes, the slowest first. A
/// constrained vector or matrix is one axis, and so is a whole tuple.
struct Arrangement {
  std::vector<std::size_t> axes;
  /// How many of the axes, from the first, have entries that can be moved without changing their values.
  std::size_t plain_axes = 0;
};
Arrangement arrangement_of(const Variable& parameter);

}  // namespace jrjc::family

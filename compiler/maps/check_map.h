#pragma once

#include <memory>
#include <span>
#include <string>

#include "compiler/check/check.h"
#include "compiler/maps/definition.h"

namespace jrjc::maps {

/// A direction as a checked tree. Its data block is a program's, and the rest is meant only for `lower_map`,
/// which finds the parts here. Their sizes are known only when it runs.
struct CheckedMap {
  std::shared_ptr<const CheckedProgram> program;

  /// Declarations of the source's slots.
  std::span<const ast::Statement> source;
  /// The last of those slots, each with the calls that generate it and give its log density.
  struct Draw {
    const ast::Expression* generator;
    const ast::Expression* log_density;
  };
  std::vector<Draw> draws;
  /// The `let` statements, and then declarations of the destination's slots with their values.
  std::span<const ast::Statement> statements, destination;

  /// Whether the statements assign to the variable or to a part of it.
  [[nodiscard]] bool assigns(const std::string& name) const;
};

/// Throws InputError, located in the manifest.
CheckedMap check_map(const Definition& definition, std::span<const HostFunction> functions);

}  // namespace jrjc::maps

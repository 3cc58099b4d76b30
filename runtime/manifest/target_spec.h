#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "jrjc/target.h"
#include "runtime/data/data_set.h"
#include "runtime/manifest/json_node.h"

namespace jrjc {

struct ModelSpec {
  std::string name;
  /// What a message about it starts with.
  std::string where;
  std::variant<std::filesystem::path, std::shared_ptr<const CheckedProgram>, HostModel> source;
  std::optional<double> prior;
  DataSet own_data;
};

/// A target as the user gave it. No program has been read.
struct TargetSpec {
  enum class Schema : std::uint8_t { None, Jdistlib, Jrjc };

  Schema schema = Schema::None;
  /// Empty if there is none.
  std::filesystem::path manifest;
  std::vector<std::filesystem::path> include_paths;
  /// For the programs that are read from files.
  std::vector<HostFunction> functions;

  std::vector<ModelSpec> models;
  /// What a message about all the models starts with, or about all the transitions.
  std::string models_where = "the model space";
  std::string transitions_where = "the model space";
  /// Their fields are read once the models' parameters are known.
  std::vector<JsonNode> transitions;
  std::vector<HostMove> host_moves;
  /// In place of all the above.
  std::optional<JsonNode> family;
  /// In place of the family's `script`.
  std::shared_ptr<const CheckedProgram> family_source;

  /// A path that the manifest gives.
  [[nodiscard]] std::filesystem::path resolve(const JsonNode& path) const;
};

/// One manifest, or Stan files.
TargetSpec read_target(std::span<const std::filesystem::path> paths);

/// The checked program of `target.family`.
std::shared_ptr<const CheckedProgram> family_program(const TargetSpec& target);

/// The models' prior probabilities. Throws InputError unless the models have usable, different names and
/// their priors are all absent, or all positive with a sum of 1.
std::vector<double> model_priors(const TargetSpec& target);

}  // namespace jrjc

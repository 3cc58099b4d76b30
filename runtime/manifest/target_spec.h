#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "compiler/syntax/source.h"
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
  /// In place of `prior`.
  std::optional<double> weight;
  /// Of a grid's model: its positions in the target's `grid_values`.
  std::vector<std::size_t> grid_values;
};

/// A target as the user gave it. Its files have been read, and its programs checked.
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
  std::shared_ptr<const CheckedProgram> family_source;
  /// The `functions` of maps, by the names that the transitions give them.
  std::map<std::string, SourceFile> function_files;
  /// The absolute paths of the files that were read, which no output may replace.
  std::vector<std::filesystem::path> files;
  /// If the models are those of a grid: each value of each option, as `bias=2`.
  std::vector<std::string> grid_values;
  std::string manifest_text;

  /// A path that the manifest gives.
  [[nodiscard]] std::filesystem::path resolve(const JsonNode& path) const;
  /// What the `functions` field of a map names.
  [[nodiscard]] const SourceFile& function_file(const JsonNode& path) const;

  /// Reads the `functions` of every map within `node`.
  void read_function_files(const JsonNode& node);
  void add_file(const std::filesystem::path& path);
};

/// One manifest, or Stan files, each perhaps as `MODEL.stan:DATA.json`.
TargetSpec read_target(std::span<const std::filesystem::path> paths,
                       std::span<const std::filesystem::path> include_paths,
                       const std::vector<HostFunction>& functions);

/// The models' prior probabilities. Throws InputError unless the models have usable, different names and
/// their priors are all absent, all positive weights, or all positive probabilities with a sum of 1.
std::vector<double> model_priors(const TargetSpec& target);

}  // namespace jrjc

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jrjc/compiled_model.h"
#include "jrjc/data.h"
#include "jrjc/sample.h"

namespace jrjc::cli {

enum class Command : std::uint8_t {
  Check,
  Compile,
  LogDensity,
  Validate,
  Sample,
  Summary,
  Report,
  Evidence,
  Compare,
  Generate
};

/// A command line, understood but not yet acted on.
struct Arguments {
  Command command{};
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> include_paths;
  std::vector<std::string> data, data_columns, data_factors, data_values;
  char decimal_mark = 0;
  bool row_names = false;

  std::optional<Listing> emit;
  std::filesystem::path points;
  bool time = false;
  bool batch = false;
  bool parts = false;
  bool pointwise = false;
  bool hessian = false;

  /// Every command that compiles has some of them.
  SampleOptions sampling;
  /// For `generate`.
  std::vector<std::filesystem::path> draws;
  /// In place of the summary as text.
  std::string table_format, table;
  bool json = false;
  bool all = false;
  bool quiet = false;
};

/// Returns nothing once it has printed the help or the version. Throws InputError for a bad command line.
std::optional<Arguments> parse_arguments(std::vector<std::string> words);

/// Reads what `--data`, `--data-column`, `--data-factor` and `--set` name.
Data read_data(const Arguments& arguments);

}  // namespace jrjc::cli

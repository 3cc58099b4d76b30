#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace jrjc {

/// A model that is given as `MODEL.stan` or `MODEL.stan:DATA.json`.
struct ModelFiles {
  std::filesystem::path program;
  /// Empty if it has no data of its own.
  std::filesystem::path data;
};

/// Either path may hold colons.
ModelFiles split_model_files(const std::filesystem::path& argument);

/// Each program's stem. Those that collide give way to the first of these that tells them apart: the data's
/// stem, the program's folder, the data's folder, `STEM:DATA`, `FOLDER/DATA`. If none does, they stay.
std::vector<std::string> model_names(std::span<const ModelFiles> models);

}  // namespace jrjc

#include "runtime/manifest/model_files.h"

#include <algorithm>
#include <array>
#include <map>

#include "jrjc/error.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_directory(path, ignored);
}

std::string folder_of(const fs::path& path) {
  std::error_code ignored;
  return fs::absolute(path, ignored).lexically_normal().parent_path().filename().string();
}

/// The names that a model may take, the best first. The program stands in for data that the model lacks.
using Choices = std::array<std::string, 6>;

Choices choices_of(const ModelFiles& model) {
  const fs::path& data = model.data.empty() ? model.program : model.data;
  const std::string stem = model.program.stem().string();
  const std::string data_stem = (data.extension() == ".gz" ? data.stem() : data).stem().string();
  return {stem,
          data_stem,
          folder_of(model.program),
          folder_of(data),
          model.data.empty() ? stem : stem + ':' + data_stem,
          folder_of(model.program) + '/' + data_stem};
}

}  // namespace

ModelFiles split_model_files(const fs::path& argument) {
  const std::string text = argument.string();
  if (is_file(argument)) return {argument};
  std::size_t colon = text.find(':');
  while (colon != text.npos && !is_file(text.substr(0, colon))) colon = text.find(':', colon + 1);
  // So that the message names the file that is missing.
  if (colon == text.npos && text.find(".stan:") != text.npos) colon = text.find(':', text.find(".stan:"));
  if (colon == text.npos) return {argument};
  if (colon + 1 == text.size()) throw InputError(text + ": write MODEL.stan:DATA.json");
  return {text.substr(0, colon), text.substr(colon + 1)};
}

std::vector<std::string> model_names(std::span<const ModelFiles> models) {
  std::vector<Choices> choices;
  std::map<std::string, std::vector<std::size_t>> by_stem;
  for (const ModelFiles& model : models) {
    const std::size_t index = choices.size();
    by_stem[choices.emplace_back(choices_of(model)).front()].push_back(index);
  }
  std::vector<std::string> names(models.size());
  for (std::size_t choice = 0; choice < Choices().size(); ++choice) {
    std::map<std::string, int> claims;
    for (std::size_t i = 0; i < names.size(); ++i) ++claims[names[i].empty() ? choices[i][choice] : names[i]];
    const auto is_free = [&](std::size_t i) {
      return names[i].empty() && !choices[i][choice].empty() && claims[choices[i][choice]] == 1;
    };
    for (const auto& [stem, group] : by_stem) {
      if (!std::ranges::all_of(group, is_free)) continue;
      for (const std::size_t i : group) names[i] = choices[i][choice];
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = choices[i].front();
  }
  return names;
}

}  // namespace jrjc

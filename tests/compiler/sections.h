#pragma once

// Test programs are kept several to a file, with what is expected of a line in a comment at its end.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/source.h"

namespace jrjc::testing {

/// The files of a folder, sorted.
inline std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(paths);
  return paths;
}

struct Section {
  /// The line that starts it.
  std::string heading;
  /// Padded, so that lines keep their numbers.
  SourceFile source;
  /// By line number: what follows `//>`.
  std::vector<std::pair<int, std::string>> expectations;
};

/// Each section starts at a line that starts with `//==` or `//--`.
inline std::vector<Section> read_sections(const std::filesystem::path& path) {
  constexpr std::string_view marker = "//> ";
  std::vector<Section> sections;
  std::ifstream stream(path);
  int number = 0;
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with("//==") || line.starts_with("//--")) {
      sections.push_back({line, {path.string(), std::string(static_cast<std::size_t>(number), '\n')}});
    }
    ++number;
    if (sections.empty()) continue;
    sections.back().source.text += line + "\n";
    if (const std::size_t start = line.find(marker); start != std::string::npos) {
      sections.back().expectations.emplace_back(number, line.substr(start + marker.size()));
    }
  }
  return sections;
}

}  // namespace jrjc::testing

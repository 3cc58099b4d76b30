#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace jrjc::jit {

/// Object files on disk, by key. Any number of processes may share one. It never fails: what cannot be read
/// or written, is damaged, or could have been written by another user is simply not there.
class CodeCache {
 public:
  /// The folder is made if it is missing. Past `most_bytes`, the entries unused for longest go.
  explicit CodeCache(std::filesystem::path folder, std::uint64_t most_bytes = std::uint64_t{256} << 20);

  /// `jrjc` in the user's cache folder, if there is one whose path is absolute.
  static std::optional<CodeCache> of_user();

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void keep(const std::string& key, const std::string& object) const;

 private:
  [[nodiscard]] std::string path_of(const std::string& key) const;
  void prune() const;

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
  bool is_private_ = false;
};

}  // namespace jrjc::jit

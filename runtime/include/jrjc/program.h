#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "jrjc/export.h"
#include "jrjc/function.h"

namespace jrjc {

class CheckedProgram;

/// A Stan program that has passed every check that needs no data. Immutable, and cheap to copy.
class JRJC_API Program {
 public:
  /// `#include` looks beside the including file, then in `include_paths`. Both throw InputError with every
  /// error found. `name` stands for the file in messages. `functions` define what the program declares
  /// without a body.
  static Program from_file(const std::filesystem::path& path,
                           std::span<const std::filesystem::path> include_paths = {},
                           const std::vector<HostFunction>& functions = {});
  static Program from_source(std::string text, std::string name = "<source>",
                             std::span<const std::filesystem::path> include_paths = {},
                             const std::vector<HostFunction>& functions = {});

  /// Located remarks that do not stop compilation.
  [[nodiscard]] std::span<const std::string> warnings() const;

  /// For the library's own use.
  [[nodiscard]] const std::shared_ptr<const CheckedProgram>& checked() const { return checked_; }

 private:
  explicit Program(std::shared_ptr<const CheckedProgram> checked) : checked_(std::move(checked)) {}

  std::shared_ptr<const CheckedProgram> checked_;
};

}  // namespace jrjc

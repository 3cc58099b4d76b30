#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <string_view>

namespace jrjc {

/// A file of text, which may be compressed with gzip, positioned after any UTF-8 byte-order mark. Opening and
/// reading throw InputError.
class TextFile : public std::istream {
 public:
  explicit TextFile(const std::filesystem::path& path);
  ~TextFile() override;

  /// Its first few thousand bytes, until any have been read.
  [[nodiscard]] std::string_view head() const;

 private:
  class Buffer;
  std::unique_ptr<Buffer> buffer_;
};

}  // namespace jrjc

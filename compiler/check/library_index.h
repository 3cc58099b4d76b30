#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/syntax/parse.h"

namespace jrjc::check {

/// The files of stdlib/, as the build embeds them.
std::vector<SourceFile> embedded_files();

/// One definition in the library's text.
class LibraryEntry {
 public:
  LibraryEntry(syntax::SourceRange range, std::size_t signature_end)
      : range_(std::move(range)), signature_end_(signature_end) {}

  [[nodiscard]] const syntax::SourceRange& range() const { return range_; }
  /// Whether its name or its signature has the word `complex`. Programs without such numbers do not pay for
  /// parsing these overloads.
  [[nodiscard]] bool is_complex() const;
  /// Parsed on first use, by whichever thread comes first.
  [[nodiscard]] const std::vector<syntax::LibraryOverload>& overloads() const;

 private:
  syntax::SourceRange range_;
  std::size_t signature_end_;
  mutable std::once_flag parsed_;
  mutable std::vector<syntax::LibraryOverload> overloads_;
};

/// The library's definitions by name. Building it only counts brackets, so that a model pays for parsing
/// what it reaches and no more.
class LibraryIndex {
 public:
  explicit LibraryIndex(std::vector<SourceFile> files);

  /// Of the embedded files.
  static const LibraryIndex& standard();

  /// In the order of their files and lines.
  [[nodiscard]] std::span<const LibraryEntry* const> find(std::string_view name) const;
  /// Sorted.
  [[nodiscard]] std::vector<std::string_view> names() const;

 private:
  void add_file(const std::shared_ptr<const SourceFile>& file);

  std::deque<LibraryEntry> entries_;
  std::map<std::string_view, std::vector<const LibraryEntry*>> by_name_;
};

}  // namespace jrjc::check

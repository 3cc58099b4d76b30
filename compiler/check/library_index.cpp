#include "compiler/check/library_index.h"

#include <algorithm>

#include "jrjc/error.h"

namespace jrjc::check {
namespace {

/// The position after the comment or string at `position`, or `position` if there is none.
std::size_t skip_opaque(std::string_view text, std::size_t position) {
  const auto after = [&](std::string_view close, std::size_t from) {
    return std::min(text.find(close, from), text.size() - close.size()) + close.size();
  };
  if (text[position] == '"') return after("\"", position + 1);
  if (text[position] != '/') return position;
  const std::string_view next = text.substr(position + 1, 1);
  if (next == "/") return after("\n", position);
  return next == "*" ? after("*/", position + 2) : position;
}

std::string_view word_before(std::string_view text, std::size_t end) {
  const std::size_t begin = text.find_last_of(" \n@)]", end - 1) + 1;
  return text.substr(begin, end - begin);
}

struct Extent {
  std::string_view name;
  std::size_t signature_end = 0;
  std::size_t end = 0;
};

/// Of the definition at `position`. Its name is the word before the last outermost `(` of its signature.
Extent scan_definition(std::string_view text, std::size_t position) {
  Extent extent;
  int depth = 0;
  while (position < text.size()) {
    const char byte = text[position];
    if (const std::size_t after = skip_opaque(text, position); after != position) {
      position = after;
      continue;
    }
    if (depth == 0 && byte == '(') extent.name = word_before(text, position);
    if (depth == 0 && (byte == '{' || byte == ';')) extent.signature_end = position;
    if (byte == '(' || byte == '{') ++depth;
    if (byte == ')' || byte == '}') --depth;
    ++position;
    if (depth == 0 && (byte == '}' || byte == ';')) break;
  }
  extent.end = position;
  return extent;
}

}  // namespace

const std::vector<syntax::LibraryOverload>& LibraryEntry::overloads() const {
  std::call_once(parsed_, [this] {
    overloads_ = syntax::parse_library_overloads({range_.file, range_.begin, signature_end_, range_.line});
  });
  return overloads_;
}

bool LibraryEntry::is_complex() const {
  const std::string_view text = range_.file->text;
  return text.substr(range_.begin, signature_end_ - range_.begin).find("complex") != std::string_view::npos;
}

LibraryIndex::LibraryIndex(std::vector<SourceFile> files) {
  for (SourceFile& file : files) add_file(std::make_shared<const SourceFile>(std::move(file)));
}

const LibraryIndex& LibraryIndex::standard() {
  static const LibraryIndex index(embedded_files());
  return index;
}

void LibraryIndex::add_file(const std::shared_ptr<const SourceFile>& file) {
  const std::string_view text = file->text;
  int line = 1;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = text[begin] == '\n' || text[begin] == ' ' ? begin + 1 : skip_opaque(text, begin);
    if (end == begin) {
      const Extent extent = scan_definition(text, begin);
      if (extent.name.empty() || extent.signature_end == 0) {
        throw InternalError(to_string(Location{file, line, 1}) + ": this is not a definition");
      }
      end = extent.end;
      by_name_[extent.name].push_back(
          &entries_.emplace_back(syntax::SourceRange{file, begin, end, line}, extent.signature_end));
    }
    line += static_cast<int>(std::ranges::count(text.substr(begin, end - begin), '\n'));
  }
}

std::span<const LibraryEntry* const> LibraryIndex::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return {};
  return found->second;
}

std::vector<std::string_view> LibraryIndex::names() const {
  std::vector<std::string_view> names;
  names.reserve(by_name_.size());
  for (const auto& [name, entries] : by_name_) names.push_back(name);
  return names;
}

}  // namespace jrjc::check

// Reads source files and follows their `#include` lines.

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "compiler/syntax/diagnostics.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/tokens.h"
#include "jrjc/error.h"

namespace jrjc::syntax {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view directive = "#include";

std::string too_large(std::string_view name) {
  return fmt::format("{}: a program with its includes may have at most {} MiB", name,
                     max_source_bytes >> 20U);
}

std::string_view included_name(std::string_view text) {
  text.remove_prefix(text.find_first_not_of(" \t\f\r\n", directive.size()));
  return text.starts_with('"') || text.starts_with('<') ? text.substr(1, text.size() - 2) : text;
}

class Includer {
 public:
  explicit Includer(std::span<const fs::path> include_paths) : include_paths_(include_paths) {}

  void add(SourceFile source) {
    bytes_ += source.text.size();
    if (bytes_ > max_source_bytes) throw InputError(too_large(source.name));
    if (source.text.starts_with("\xFF\xFE") || source.text.starts_with("\xFE\xFF")) {
      throw InputError(fmt::format("{}: the file is UTF-16; save it as UTF-8", source.name));
    }
    if (source.text.starts_with("\xEF\xBB\xBF")) source.text.erase(0, 3);

    const auto file = std::make_shared<const SourceFile>(std::move(source));
    result_.sources.push_back(file);
    open_.emplace_back(file->name);
    for (Token& token : tokenize({file, 0, file->text.size()})) {
      if (++tokens_ > max_tokens) {
        fail_at(token.location,
                fmt::format("a program may have at most {} tokens; put long lists of numbers in the data",
                            max_tokens));
      }
      if (token.text.starts_with(directive)) {
        add(read_source(find(token)));
      } else {
        result_.tokens.push_back(std::move(token));
      }
    }
    open_.pop_back();
  }

  ProgramTokens take() { return std::move(result_); }

 private:
  [[nodiscard]] fs::path find(const Token& token) const {
    if (open_.size() > max_include_depth) {
      fail_at(token.location, fmt::format("includes may be nested at most {} deep", max_include_depth));
    }
    if (result_.sources.size() > max_includes) {
      fail_at(token.location, fmt::format("a program may have at most {} includes", max_includes));
    }
    const std::string_view name = included_name(token.text);
    std::vector<fs::path> folders{open_.back().parent_path()};
    folders.insert(folders.end(), include_paths_.begin(), include_paths_.end());
    // CmdStan looks in the model's folder, so nested includes are often written relative to it.
    if (open_.size() > 1) folders.push_back(open_.front().parent_path());

    std::string searched;
    std::error_code ignored;
    for (const fs::path& folder : folders) {
      fs::path path = folder / name;
      // Stan reads even a name that starts with a slash as relative to the folder.
      if (const fs::path within = folder / fs::path(name).relative_path(); fs::exists(within, ignored))
        path = within;
      if (fs::is_regular_file(path, ignored)) {
        if (std::ranges::any_of(open_,
                                [&](const fs::path& open) { return fs::equivalent(open, path, ignored); })) {
          fail_at(token.location, fmt::format("'{}' includes itself", name));
        }
        return path;
      }
      searched += fmt::format("{}'{}'", searched.empty() ? "" : ", ", folder.empty() ? "." : folder.string());
    }
    fail_at(token.location, fmt::format("cannot find the file '{}' in {}", name, searched));
  }

  std::span<const fs::path> include_paths_;
  /// The files being read, outermost first.
  std::vector<fs::path> open_;
  std::size_t bytes_ = 0;
  std::size_t tokens_ = 0;
  ProgramTokens result_;
};

}  // namespace

SourceFile read_source(const fs::path& path) {
  SourceFile source{path.string()};
  std::ifstream stream(path, std::ios::binary);
  std::string chunk(std::size_t{1} << 14U, '\0');
  while (stream) {
    stream.read(chunk.data(), std::ssize(chunk));
    source.text.append(chunk, 0, static_cast<std::size_t>(stream.gcount()));
    if (source.text.size() > max_source_bytes) throw InputError(too_large(source.name));
  }
  if (!stream.eof()) {
    throw InputError(
        fmt::format("{}: cannot read the file: {}", source.name, std::generic_category().message(errno)));
  }
  return source;
}

ProgramTokens tokenize_program(SourceFile source, std::span<const fs::path> include_paths) {
  Includer includer(include_paths);
  includer.add(std::move(source));
  return includer.take();
}

}  // namespace jrjc::syntax

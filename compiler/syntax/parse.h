#pragma once

// Text to unchecked trees. These throw InputError, and are safe to call from several threads.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "compiler/syntax/ast.h"

namespace jrjc::syntax {

/// Refuses a file that cannot be read or is past the size limit.
SourceFile read_source(const std::filesystem::path& path);

struct ParsedProgram {
  ast::Program tree;
  /// The main file, then each included one.
  std::vector<std::shared_ptr<const SourceFile>> sources;
};

/// A source whose name ends in `.stanfunctions` is the inside of a `functions` block.
ParsedProgram parse_program(SourceFile source, std::span<const std::filesystem::path> include_paths);

/// Bytes of a file, from the start of a line.
struct SourceRange {
  std::shared_ptr<const SourceFile> file;
  std::size_t begin = 0;
  std::size_t end = 0;
  int line = 1;
};

struct Annotations {
  bool elementwise = false;
  bool over_arrays = false;
  bool generic = false;
  bool internal = false;
  bool unchecked_if_empty = false;
  /// Of a density: the words in the brackets of `@support`, `@centre` and `@arguments`.
  std::vector<std::string> support, centre, arguments;
};

struct LibraryOverload {
  /// With no body.
  ast::Function signature;
  Annotations annotations;
};

/// The overloads of a library definition, one for each combination of its `@for` types. The range need not
/// reach past the signature.
std::vector<LibraryOverload> parse_library_overloads(const SourceRange& definition);

/// One of those, with its body if it has one.
ast::Function parse_library_function(const SourceRange& definition, std::size_t overload);

}  // namespace jrjc::syntax

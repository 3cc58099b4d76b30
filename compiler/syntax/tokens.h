#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/syntax/parse.h"

namespace jrjc::syntax {

struct Token {
  /// As grammar/StanLexer.g4 numbers it.
  std::size_t type = 0;
  /// Within the location's file.
  std::string_view text;
  Location location;
};

/// Held while ANTLR runs. Its lexers and parsers share caches that older runtimes do not guard fully.
std::unique_lock<std::mutex> lock_antlr();

/// The tokens in `range`, without spaces and comments. Throws InputError at a character that starts none.
std::vector<Token> tokenize(const SourceRange& range);

struct ProgramTokens {
  std::vector<Token> tokens;
  std::vector<std::shared_ptr<const SourceFile>> sources;
};

/// The tokens of `source`, with each `#include` replaced by those of its file.
ProgramTokens tokenize_program(SourceFile source, std::span<const std::filesystem::path> include_paths);

/// Gives the `{` of each array literal the type `ARRAY_OPEN`.
void mark_array_literals(std::span<Token> tokens);

}  // namespace jrjc::syntax

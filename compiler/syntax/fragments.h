#pragma once

// Pieces of a program that stand in the strings of another file. These throw InputError, located in that
// file.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/syntax/parse.h"

namespace jrjc::syntax {

struct Fragment {
  std::string text;
  /// Of the quote before it.
  Location location;
};

/// Each fragment may leave out its last semicolon.
std::vector<ast::Statement> parse_statements(std::span<const Fragment> fragments);
/// The same, where only what a `data` block holds is allowed.
std::vector<ast::Statement> parse_data(std::span<const Fragment> fragments);

ast::Expression parse_expression(const Fragment& fragment);

/// `real u ~ normal(0, 1)`.
struct ParsedDraw {
  ast::Declaration declaration;
  /// As in `ast::Tilde`.
  ast::Expression density;
};
/// Empty unless it is one declaration without a value, and a distribution without truncation.
std::optional<ParsedDraw> parse_draw(const Fragment& fragment);

/// The inside of a `functions` block, whatever the file's name.
ParsedProgram parse_functions(SourceFile source, std::span<const std::filesystem::path> include_paths);

}  // namespace jrjc::syntax

#pragma once

// What the parser refuses, so that every later pass may recurse over the tree. docs/language.md states them.

#include <cstddef>

namespace jrjc::syntax {

/// Of a program with all that it includes.
inline constexpr std::size_t max_source_bytes = std::size_t{4} << 20U;
inline constexpr std::size_t max_tokens = 500'000;
inline constexpr std::size_t max_include_depth = 32;
inline constexpr std::size_t max_includes = 1000;
/// Expressions or types within brackets, signs, powers and conditionals.
inline constexpr int max_expression_nesting = 100;
/// The operations on a path through an expression. A sum of n terms has n - 1.
inline constexpr int max_expression_height = 1000;
/// Each block, loop, `if` and `else if` is a level.
inline constexpr int max_statement_nesting = 300;
inline constexpr std::size_t max_array_dimensions = 32;

}  // namespace jrjc::syntax

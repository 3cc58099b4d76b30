#pragma once

// What a function's name says about it.

#include <span>
#include <string>
#include <string_view>

namespace jrjc::check {

/// Ends in `_lpdf` or `_lpmf`.
bool is_density(std::string_view name);
/// Ends in `_lupdf` or `_lupmf`.
bool is_unnormalized(std::string_view name);
/// Called with `|` after the first argument.
bool is_conditional(std::string_view name);
/// The name of the definition: `_lpdf` for `_lupdf`, and `_lpmf` for `_lupmf`.
std::string normalized(std::string_view name);
/// Without the last `_` and what follows it.
std::string_view stem(std::string_view name);

/// What to write for a function that was removed from Stan. Empty for any other name.
std::string explain_missing_function(std::string_view name);

/// `; did you mean 'x'?` for the nearest of `known`, or nothing if none is near.
std::string suggest(std::string_view name, std::span<const std::string_view> known);

}  // namespace jrjc::check

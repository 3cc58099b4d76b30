#pragma once

// The library as a whole, for documentation and tests.

#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/parse.h"

namespace jrjc {

/// Every overload that users can call, sorted by name, with `@for` expanded. A signature's location names its
/// file. The other spellings of a distribution (`_cdf`, `_lupdf`, `_lupmf`) are not listed.
std::vector<syntax::LibraryOverload> library_signatures();

/// As it is declared: `real normal_lpdf(reals y, reals mu, reals sigma)`.
std::string to_string(const ast::Function& signature);

/// The functions that take a function, which the compiler defines.
std::vector<std::string_view> higher_order_functions();

/// Parses and checks every definition of the embedded library, or of `files`, and returns the errors. A
/// generic one is checked with `T` as `int`, `real`, `vector`, `row_vector`, `matrix` and `array[] real`.
std::vector<std::string> check_library();
std::vector<std::string> check_library(std::vector<SourceFile> files);

}  // namespace jrjc

#pragma once

// Compiling and running programs that a test writes.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/compile_model.h"

namespace jrjc::testing {

/// Compiles afresh. `data` is JSON.
std::unique_ptr<Evaluator> evaluator_of(const std::string& text, const ModelOptions& options,
                                        std::string_view data = "{}");

/// Options that compile only the gradient.
ModelOptions gradient_only();

std::string read_text(const std::string& path);

/// The text with `replacement` for each occurrence of `part`.
std::string replaced(std::string text, std::string_view part, std::string_view replacement);

/// The names and numbers in the text.
std::set<std::string> words_of(std::string text);

/// The derivative at `x` by a central difference of fourth order.
double numerical_slope(const std::function<double(double)>& function, double x, double step = 1e-4);

}  // namespace jrjc::testing

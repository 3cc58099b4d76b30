#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compiler/check/library.h"
#include "runtime/model/compile_model.h"

namespace jrjc::testing {

/// Of a program that needs no data.
std::unique_ptr<Evaluator> evaluator_of(const std::string& text, const ModelOptions& options);

/// Options that compile only the gradient.
ModelOptions gradient_only();

std::string read_text(const std::string& path);

/// The first overload of that name, or null.
const ast::Function* find_signature(const std::string& name);

/// The derivative at `x` by a central difference of fourth order.
double numerical_slope(const std::function<double(double)>& function, double x);

}  // namespace jrjc::testing

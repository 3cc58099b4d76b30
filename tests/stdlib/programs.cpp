#include "tests/stdlib/programs.h"

#include <fstream>
#include <sstream>

#include "compiler/check/check.h"
#include "runtime/data/data_set.h"

namespace jrjc::testing {

std::unique_ptr<Evaluator> evaluator_of(const std::string& text, const ModelOptions& options) {
  ModelOptions uncached = options;
  uncached.cache = false;
  return compile_model(*check_source({"test.stan", text}), DataSet(), uncached)->make_evaluator();
}

ModelOptions gradient_only() { return {.value = false, .draws = false}; }

std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

const ast::Function* find_signature(const std::string& name) {
  static const auto overloads = library_signatures();
  for (const auto& overload : overloads) {
    if (overload.signature.name == name) return &overload.signature;
  }
  return nullptr;
}

double numerical_slope(const std::function<double(double)>& function, double x) {
  constexpr double h = 1e-4;
  return (8 * (function(x + h) - function(x - h)) - (function(x + 2 * h) - function(x - 2 * h))) / (12 * h);
}

}  // namespace jrjc::testing

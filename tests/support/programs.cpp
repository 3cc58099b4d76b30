#include "tests/support/programs.h"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <iterator>
#include <sstream>

#include "compiler/check/check.h"
#include "runtime/data/data_set.h"

namespace jrjc::testing {

std::unique_ptr<Evaluator> evaluator_of(const std::string& text, const ModelOptions& options,
                                        std::string_view data) {
  ModelOptions uncached = options;
  uncached.cache = false;
  DataSet values;
  values.add_json_text(data, "test.json");
  return compile_model(*check_source({"test.stan", text}), values, uncached)->make_evaluator();
}

ModelOptions gradient_only() { return {.value = false, .draws = false}; }

std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string replaced(std::string text, std::string_view part, std::string_view replacement) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += replacement.size())
    text.replace(at, part.size(), replacement);
  return text;
}

std::set<std::string> words_of(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

double numerical_slope(const std::function<double(double)>& function, double x, double step) {
  const double near = function(x + step) - function(x - step);
  return (8 * near - (function(x + 2 * step) - function(x - 2 * step))) / (12 * step);
}

}  // namespace jrjc::testing

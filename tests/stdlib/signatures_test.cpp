// The library's list of signatures: each one compiles, and docs/functions.md lists them.

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "compiler/check/check.h"
#include "runtime/data/data_set.h"
#include "tests/stdlib/signatures.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

/// An expression of that type, made of `number`, with every size `n`.
std::string argument_of(Type type, const std::string& number) {
  if (type.array_depth > 0) {
    --type.array_depth;
    return fmt::format("rep_array({}, {})", argument_of(type, number), type.array_depth > 1 ? "1" : "n");
  }
  if (type.is_complex) return fmt::format("to_complex({}, {})", argument_of(real_part(type), number), number);
  switch (type.base) {
    case BaseType::Int: return "n";
    case BaseType::Real: return number;
    case BaseType::RowVector: return "rep_row_vector(" + number + ", n)";
    case BaseType::Matrix: return "rep_matrix(" + number + ", n, n)";
    default: return "rep_vector(" + number + ", n)";
  }
}

/// A real that depends on `value`.
std::string reduced(const std::string& value, Type type) {
  if (type.array_depth > 0) {
    --type.array_depth;
    return reduced(value + "[1]", type);
  }
  if (type.is_complex) return reduced("abs(" + value + ")", real_part(type));
  if (type.base == BaseType::Tuple) return reduced(value + ".1", type.slots[0]);
  return type.is_scalar() ? value : "sum(" + value + ")";
}

std::string program_calling(const ast::Function& function) {
  const std::string& name = function.name;
  const bool has_bar = name.ends_with("_lpdf") || name.ends_with("_lpmf") || name.ends_with("_lcdf") ||
                       name.ends_with("_lccdf");
  std::string call = name + "(";
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const ast::Parameter& parameter = function.parameters[i];
    Type type = parameter.type;
    if (parameter.vectorized) ++type.array_depth;
    call += (i == 0              ? ""
             : i == 1 && has_bar ? " | "
                                 : ", ") +
            argument_of(type, parameter.data_only ? "0.1 * n" : "x");
  }
  Type result = function.result;
  const bool is_draw = name.ends_with("_rng");
  if (is_draw && !function.parameters.empty() && function.parameters[0].vectorized) ++result.array_depth;
  const std::string declaration = "{ real result = " + reduced(call + ")", result) + "; }";
  return "data { int n; } parameters { real x; } " +
         (is_draw ? "generated quantities " + declaration
                  : "transformed parameters " + declaration + " model { target += result; }");
}

TEST_CASE("every signature is lowered and differentiated") {
  // With `n` left open, no argument is checked.
  ModelOptions options{.value = false, .cache = false};
  options.member_variables = {"n"};
  for (const auto& overload : library_signatures()) {
    const std::string program = program_calling(overload.signature);
    CAPTURE(program);
    CHECK_NOTHROW(emit_model(*check_source({"test.stan", program}), DataSet(), options, CodeForm::Ir));
  }
}

constexpr const char* introduction = R"(# Functions

The functions of Stan 2.39 that jrjc has, by the file of `stdlib/` that defines them.
[Stan's functions reference](https://mc-stan.org/docs/functions-reference/) says what each means, and
[The language](language.md#differences-from-stan) says where jrjc departs from it. The tests write this page
when `JRJC_UPDATE_DOCS` is set.

| Notation | Meaning |
|---|---|
| `reals`, `ints` | A scalar, or a vector, row vector or array of them |
| `vectors` | A vector, a row vector or an array of either |
| `T` | Any type |
| `a/b` | Either type. Where a signature has several, not every combination need exist |
| elementwise | The scalars may be containers of one shape |
| over arrays | The first argument may be an array of that type |

An `_lpdf` or `_lpmf` also gives `_lupdf` or `_lupmf` and the `~` statement, and an `_lcdf` gives `_cdf`.
)";

/// The overloads of one name with the same number of parameters.
struct Entry {
  std::vector<std::string> results;
  std::vector<std::vector<std::string>> types;
  std::vector<std::string> names;
  std::string note;
};

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

std::string spelling(const Type& type, bool is_vectorized = false) {
  if (type.array_depth > 2) return "array[...] " + to_string(Type{type.base});
  return to_string(type) + (is_vectorized ? "s" : "");
}

std::string functions_page() {
  std::map<std::string, std::map<std::pair<std::string, std::size_t>, Entry>> files;
  for (const auto& [function, annotations] : library_signatures()) {
    const std::string file = std::filesystem::path(function.location.file->name).stem().string();
    Entry& entry = files[file][{function.name, function.parameters.size()}];
    add_once(entry.results, spelling(function.result));
    entry.types.resize(function.parameters.size());
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
      const ast::Parameter& parameter = function.parameters[i];
      add_once(entry.types[i], spelling(parameter.type, parameter.vectorized));
      if (entry.names.size() == i) entry.names.push_back(parameter.name);
    }
    if (annotations.elementwise) entry.note = ", elementwise";
    if (annotations.over_arrays) entry.note = ", over arrays";
  }

  std::string page = introduction;
  for (const auto& [file, entries] : files) {
    std::string title = file;
    std::ranges::replace(title, '_', ' ');
    title[0] = static_cast<char>(title[0] - 'a' + 'A');
    page += fmt::format("\n## {}\n\n", title);
    for (const auto& [key, entry] : entries) {
      std::vector<std::string> parameters;
      for (std::size_t i = 0; i < entry.names.size(); ++i) {
        parameters.push_back(fmt::format("{} {}", fmt::join(entry.types[i], "/"), entry.names[i]));
      }
      page += fmt::format("- `{}({})`: `{}`{}\n", key.first, fmt::join(parameters, ", "),
                          fmt::join(entry.results, "/"), entry.note);
    }
  }
  page += "\n## Functions of functions\n\n";
  for (const std::string_view name : higher_order_functions()) page += fmt::format("- `{}`\n", name);
  return page;
}

TEST_CASE("docs/functions.md is current") {
  const std::string page = functions_page();
  if (std::getenv("JRJC_UPDATE_DOCS") != nullptr) std::ofstream("docs/functions.md") << page;
  const bool is_current = read_text("docs/functions.md") == page;
  CHECK_MESSAGE(is_current, "run the tests with JRJC_UPDATE_DOCS=1 to rewrite it");
}

}  // namespace
}  // namespace jrjc::testing

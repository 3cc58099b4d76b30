#include "compiler/check/library.h"

#include <doctest/doctest.h>

#include <algorithm>

namespace {

std::string joined(const std::vector<std::string>& errors) {
  std::string text;
  for (const std::string& error : errors) text += error + "\n";
  return text;
}

bool is_refused(const std::string& definitions, std::string_view message) {
  return joined(jrjc::check_library({{"test.stan", definitions}})).find(message) != std::string::npos;
}

}  // namespace

TEST_CASE("every definition of the library parses and checks") { CHECK(joined(jrjc::check_library()) == ""); }

TEST_CASE("the signatures are the public ones") {
  std::vector<std::string> names;
  for (const auto& overload : jrjc::library_signatures()) names.push_back(overload.signature.name);
  CHECK(std::ranges::is_sorted(names));
  CHECK(std::ranges::binary_search(names, "normal_lpdf"));
  CHECK(!std::ranges::binary_search(names, "truncate_to_int"));
}

TEST_CASE("the dialect is read whatever its layout") {
  CHECK(joined(jrjc::check_library({{"test.stan", R"(// A comment with { and "
@generic @intrinsic int size(T x);
@for(V in vector, row_vector)
@for(S in int, real)
tuple(V, S) scaled(V x, S upper) {
  require(upper > 0, "a string with } and //", upper); /* } */
  return (@V[size(x)] (i) => upper * x[i], upper);
}
@internal real total(string name, reals x) { return with_partials(x, x, 1); }
real use(row_vector x) { return total("x", scaled(x, 2).1); }
)"}})) == "");
}

TEST_CASE("a fault in a definition is located") {
  CHECK(
      is_refused("\nreal f(real x) {\n  return y;\n}\n", "test.stan:3:10: error: there is no variable 'y'"));
  CHECK(is_refused("real f(real x) { return f(x); }", "cannot call itself"));
  CHECK(is_refused("real f(real x);", "either a body"));
  CHECK(is_refused("@pure real f() { return 1; }", "no annotation '@pure'"));
  CHECK(
      is_refused("real f(real x) { return x; }\nint f(real y) { return 1; }", "also defined at test.stan:1"));
  CHECK(is_refused("matrix f() { return @matrix[2, 2] (i) => i; }", "one index for each dimension"));
}

// Files as people save them, includes, and the limits on size and nesting.

#include <doctest/doctest.h>
#include <unistd.h>

#include <fstream>

#include "compiler/check/check.h"
#include "compiler/syntax/limits.h"
#include "jrjc/error.h"

namespace jrjc::syntax {
namespace fs = std::filesystem;
using doctest::Contains;

namespace {

void check_text(const std::string& text) { check_source({"m.stan", text}); }

std::string repeat(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

struct Folder {
  fs::path path = fs::temp_directory_path() / ("jrjc-includes-" + std::to_string(getpid()));

  Folder() { fs::create_directories(path / "parts"); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  fs::path write(const std::string& name, const std::string& text) const {
    std::ofstream(path / name) << text;
    return path / name;
  }
};

}  // namespace

TEST_CASE("an error shows its line with a caret, however the file was saved") {
  const char* const expected =
      "m.stan:3:19: error: there is no variable 'wrong' here\n"
      "     3 | \t/* \xC3\xA9 */ real x = wrong;\n"
      "       | \t                 ^~~~~";
  for (const std::string start : {"", "\xEF\xBB\xBF"}) {
    for (const std::string end : {"\n", "\r\n", "\r"}) {
      const std::string text = std::string(start)
                                   .append("// Latin-1: caf\xE9")
                                   .append(end)
                                   .append("model {")
                                   .append(end)
                                   .append("\t/* \xC3\xA9 */ real x = wrong;")
                                   .append(end)
                                   .append("}");
      CHECK_THROWS_WITH_AS(check_text(text), expected, InputError);
    }
  }
  CHECK_THROWS_WITH(check_text(std::string("\xFF\xFEm\0", 4)), Contains("UTF-16"));
  CHECK_THROWS_WITH(check_text("model {\xC2\xA0}"), Contains("no-break space"));
  CHECK_THROWS_WITH(check_text("model { x = 1; /* \x1B[2J */ }"), Contains("/* ?[2J */"));
  CHECK_NOTHROW(check_text(""));
}

TEST_CASE("includes are found beside the file, then on the search path") {
  const Folder folder;
  folder.write("parts/outer.stan", "#include <inner.stan>\n#include parts/inner.stan\n");
  folder.write("parts/inner.stan", "print(1);\n");
  const auto program =
      check_file(folder.write("m.stan", "model {\n  #include \"parts/outer.stan\" // why\n}"));
  CHECK(program->tree().model.size() == 2);
  CHECK(program->sources().size() == 4);

  const fs::path searching = folder.write("m.stan", "model {\n#include inner.stan\n}");
  CHECK_THROWS_WITH(check_file(searching), Contains("m.stan:2:1: error: cannot find the file 'inner.stan'"));
  const std::vector paths{folder.path / "parts"};
  CHECK_NOTHROW(check_file(searching, paths));
  folder.write("parts/inner.stan", "\nprint(x);");
  CHECK_THROWS_WITH(check_file(searching, paths), Contains("inner.stan:2:7: error"));

  CHECK(check_file(folder.write("f.stanfunctions", "void f() { }"))->tree().functions.size() == 1);
  CHECK_THROWS_WITH(check_file(folder.path / "absent.stan"), Contains("No such file"));
  CHECK_THROWS_WITH(check_file(folder.path), Contains("cannot read the file"));
}

TEST_CASE("includes cannot go on for ever") {
  const Folder folder;
  folder.write("b.stan", "#include parts/../a.stan");
  CHECK_THROWS_WITH(check_file(folder.write("a.stan", "#include b.stan")), Contains("includes itself"));
  for (int i = 0; i < 40; ++i)
    folder.write(std::to_string(i), repeat("#include " + std::to_string(i + 1) + "\n", 2));
  folder.write("40", "");
  CHECK_THROWS_WITH(check_file(folder.path / "0"), Contains("nested at most"));
  CHECK_THROWS_WITH(check_file(folder.path / "20"), Contains("at most 1000 includes"));
}

TEST_CASE("nesting is accepted up to its limits and refused past them") {
  struct Shape {
    std::string before, open, middle, close;
    int limit;
  };
  for (const Shape& shape : std::vector<Shape>{{"x = ", "(", "x", ")", max_expression_nesting - 1},
                                               {"x = ", "exp(", "x", ")", max_expression_nesting - 1},
                                               {"x = ", "-", "x", "", max_expression_nesting - 1},
                                               {"x = ", "x ^ ", "x", "", max_expression_nesting - 1},
                                               {"x = ", "1 ? x : ", "x", "", max_expression_nesting - 1},
                                               {"target += ", "x + ", "x", "", max_expression_height},
                                               {"target += ", "v + ", "v", "", max_expression_height},
                                               {"target += ", "", "v", "'", max_expression_height},
                                               {"target += ", "", "v", "[:]", max_expression_height},
                                               {"", "{", ";", "}", max_statement_nesting - 1},
                                               {"", "if (1) ; else ", "", "", max_statement_nesting - 1},
                                               {"", "tuple(", "real", ",)", max_expression_nesting - 1}}) {
    CAPTURE(shape.open + shape.close);
    const auto program = [&](int depth) {
      return "model { real x; vector[1] v; " + shape.before + repeat(shape.open, depth) + shape.middle +
             repeat(shape.close, depth) + (shape.middle == "real" ? " t; }" : "; }");
    };
    CHECK_NOTHROW(check_text(program(shape.limit)));
    CHECK_THROWS_WITH(check_text(program(shape.limit + 1)), Contains("at most"));
    CHECK_THROWS_WITH(check_text(program(20'000)), Contains("at most"));
  }
}

TEST_CASE("size is limited, and so is the number of errors") {
  CHECK_THROWS_WITH(check_text(std::string(syntax::max_source_bytes + 1, ' ')), Contains("at most 4 MiB"));
  CHECK_THROWS_WITH(check_text(std::string(syntax::max_tokens + 1, ';')), Contains("at most 500000 tokens"));
  CHECK_THROWS_WITH(check_text("model { " + repeat("x = 1; ", 100) + "}"),
                    Contains("Stopped after 20 errors"));
}

}  // namespace jrjc::syntax

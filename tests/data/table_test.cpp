#include <cstdlib>
#include <locale>

#include "tests/data/support.h"

namespace jrjc::test {
namespace {

using Reals = std::vector<double>;

Reals matrix(const std::string& text, const std::vector<std::int64_t>& shape = {2, 3},
             const TableOptions& options = {}) {
  const TemporaryFile file("X.csv", text);
  DataSet data;
  data.table_options = options;
  data.add_data_argument("X=" + file.path);
  return read(data, "X", shape);
}

Reals column(const std::string& text, const std::string& header = "y", const TableOptions& options = {}) {
  const TemporaryFile file("y.csv", text);
  DataSet data;
  data.table_options = options;
  data.add_column_argument("y=" + file.path + ":" + header);
  return read(data, "y", {3});
}

TEST_CASE("a matrix reads the same however it was saved") {
  for (const std::string text : {
           "0.5,-2,1000\n4,5.25,6\n",
           "\uFEFF0.5,-2,1000\r\n4,5.25,6",
           "0.5,-2,1000\r4,5.25,6\r",
           "\".5\",\"-2\",\"1E3\"\n\"+4\",\"5.25\",\"6.\"\n",
           "0.5\t-2\t1000\n4\t5.25\t6\n",
           "a;b;c\n0,5;-2;1000\n4;5,25;6\n",
           "\"0,5\",\u22122,1000\n4,\"5,25\",6\n",
           " 0.5 , -2 ,\t1000\n\n,,\n4,\t5.25, 6 \n\n",
           "0.5,-2,1000,\n4,5.25,6,\n",
           "Doses; first wave, 2024\n\na,b,c\n0.5,-2,1000\n4,5.25,6\n",
           "\"\",\"a\",\"b\",\"c\"\n\"7\",0.5,-2,1000\n\"9\",4,5.25,6\n",
           "a\tb\tc\n1\t0.5\t-2\t1000\n2\t4\t5.25\t6\n",
           "name,a,b,c\nfirst,0.5,-2,1000\nsecond,4,5.25,6\n",
           "  0.5   -2  1000 \n4 \t5.25 6\n",
           "Doses of 2024\n0,5 -2 1000\n4 5,25 6\n",
           "\"a\" \"b b\" \"c\"\n\"7\" 0.5 -2 1000\n\"9\" 4 5.25 6\n",
           "      a     b    c\n7   0.5 -2.00 1000\n9   4.0  5.25    6\n",
           "# \"doses, 2024\r\n#\r\n0.5,-2,1000\r\n#7,8,9\r\n4,5.25,6\r\n# end",
           "name,a,b,c\n#1,0.5,-2,1000\n#2,4,5.25,6\n",
           "note,a,b,c\nx;y,0.5,-2,1000\nz;w,4,5.25,6\n",
           "Ward 1,0.5,-2,1000\nWard 2,4,5.25,6\n",
           "0.5\t-2\t1,000.0\n4\t5.25\t6\n",
           "0,5;-2;1\u00A0000\n4;5,25;6\n",
           ",0,1,2\n0,0.5,-2,1000\n1,4,5.25,6\n",
       }) {
    CAPTURE(text);
    CHECK(matrix(text) == Reals{0.5, -2, 1000, 4, 5.25, 6});
  }
}

TEST_CASE("one row or one column is a vector") {
  CHECK(matrix("1,2,3\n", {3}) == Reals{1, 2, 3});
  CHECK(matrix("y\nTRUE\nfalse\n", {2}) == Reals{1, 0});
  CHECK(matrix("7\n", {}) == Reals{7});
  CHECK(matrix("a,b,c\n", {0, 3}).empty());
}

TEST_CASE("what a matrix's file leaves in doubt is refused") {
  check_refused([] { matrix("1,2,3\r\n\r\n4,,6\r\n"); }, {"X.csv:3:2", "X[2,2]", "row 3, column 2", "empty"});
  check_refused([] { matrix("NA,NA,NA\n4,5,6\n"); }, {"X.csv:1:1", "\"NA\""});
  check_refused([] { matrix("1,2,3\n4,5\n"); }, {"X.csv:2:3", "empty"});
  check_refused([] { matrix("1,2,3\n4,5,6,7\n"); }, {"X.csv:2", "4 cells"});
  check_refused([] { matrix("a,b,c,d\n1,2,3,\n4,5,6,\n"); }, {"X.csv:2:4", "empty"});
  check_refused([] { matrix("a,b,c,d\n,1,2,3\n,4,5,6\n"); }, {"X.csv:2:1", "empty"});
  check_refused([] { matrix("1,2,3,yes\n4,5,6,no\n"); }, {"X.csv:1:4", "column of text"});
  check_refused([] { matrix("1 2 3\n4 6\n"); }, {"X.csv:2:3", "empty"});
  check_refused([] { matrix("1,2,3\n#N/A,5,6\n"); }, {"X.csv:2:1", "missing"});
  check_refused([] { matrix("a,1,2,3\n#b,4,5,6\n"); }, {"line 2 starts with #"});
  check_refused([] { matrix("name,y\nA;1,5\nB;2,5\n", {2}); }, {"semicolons or by commas"});
  check_refused([] { matrix("\n"); }, {"the file is empty"});
  check_refused([] { matrix("1,2,3\n4,0.5e999,6\n"); }, {"\"0.5e999\""});
  check_refused([] { matrix("1,2,3\n4,5 kg,6\n"); }, {"\"5 kg\""});
  check_refused([] { matrix("\uFF11,2,3\n4,5,6\n"); }, {"\"\uFF11\""});
  check_refused([] { matrix("1,2\n3,4\n5,6\n"); }, {"2 x 3", "3 rows of 2 columns"});
  check_refused([] { matrix("0,1,2\n1,2,3\n4,5,6\n"); }, {"header"});
  check_refused([] { matrix(",a,b\n1,2,3\n2,5,6\n"); }, {"row names"});
  check_refused([] { matrix("1,\"2,345\",3\n4,5,6\n"); }, {"\"2,345\"", "thousands"});
  check_refused([] { matrix("1;2.345;3\n4;5,5;6\n"); }, {"\"2.345\"", "thousands"});
  check_refused([] { matrix("1,2,3\n4,\"5,6\n"); }, {"X.csv:2:2", "never closed"});
  check_refused(
      [] {
        matrix(
            std::string("\xFF\xFE"
                        "1\0,\0",
                        6));
      },
      {"UTF-8"});
}

TEST_CASE("a column is found by its header") {
  for (const std::string text : {
           "y\n1.5\n-2\n3.125\n",
           "id,note,Y\n1,\"a, b\nc\",1.5\n2,,-2\n3,d;e,3.125\n",
           "Y\n\nx;y\nNA;1,5\n1;-2\n2;3,125\n",
           "y\n1,5\n-2\n3,125\n",
           "\"x\"\t\"y\"\n\"4\"\t0\t1.5\n\"2\"\t0\t-2\n\"9\"\t0\t3.125\n",
           "\"y\"\n\"1\" 1,5\n\"2\" -2\n\"3\" 3,125\n",
           "note,y\na;b,1.5\nc;d,-2\ne;f;g,3.125\n",
           "note;y\na,b;1,5\nc,d;-2\ne,f;3,125\n",
           "# run 7\n# y x\n# m s\n1.5 0\n-2 0\n3.125 0\n",
           "#y,x\n1.5,0\n-2,0\n3.125,0\n",
           "x,y\n0,1.5,\n0,-2,\n0,3.125,\n",
           "Y,y\n0,1.5\n0,-2\n\n0,3.125\n",
       }) {
    CAPTURE(text);
    CHECK(column(text) == Reals{1.5, -2, 3.125});
  }
  CHECK(column("a,h:mm\n0,1\n0,2\n0,3\n", "h:mm") == Reals{1, 2, 3});
  CHECK(column("2023,2024\n0,1\n0,2\n0,3\n", "2024") == Reals{1, 2, 3});
}

TEST_CASE("what a column's file leaves in doubt is refused") {
  check_refused([] { column("a,b\n1,2\n"); }, {"no column is headed \"y\"", "\"a\", \"b\""});
  check_refused([] { column("y,y\n1,2\n"); }, {"both headed"});
  check_refused([] { column("y\n1\n\n3\n"); }, {"row 3, column 1 is empty"});
  check_refused([] { column("x,y\n1,1\n2,NA\n3,3\n"); }, {"y.csv:3:2", "y[2]", "missing"});
  check_refused([] { column("x,y\n1,1,5\n2,2,5\n3,3,5\n"); }, {"3 cells", "decimal commas"});
  check_refused([] { column("x,y,z\n1,1,1\n2,2\n3,3,3\n"); }, {"y.csv:3", "2 cells"});
}

TEST_CASE("a cell more than the header is never passed over") {
  for (const std::string text : {
           "id,y\n1,1.5,ok\n2,2.5,ok\n3,3.5,ok\n",
           "id\ty\n1\t1.5\t7\n2\t2.5\t8\n3\t3.5\t9\n",
           "site,y\nA,1,5\nB,2,5\nC,3,25\n",
           "\"site\",\"y\"\n\"A\",1,5\n\"B\",2,5\n\"C\",3,25\n",
           "\"id\";\"y\"\n\"1\";\"1\";\"7\"\n\"2\";\"2\";\"8\"\n\"3\";\"3\";\"9\"\n",
           "site,y,\nA,1,5,\nB,2,5,\nC,3,25,\n",
           "site,y,note\nA,1,5,\nB,2,5,\nC,3,25,\n",
           "site,y,note\nA,0.5,\nB,1,234.5,\nC,3,\n",
       }) {
    CAPTURE(text);
    check_refused([&] { column(text); }, {"y.csv:", "this row has"});
  }
  CHECK(column("x y\n1 7 1.5\n2 8 2\n3 9 3\n", "y", {.row_names = true}) == Reals{1.5, 2, 3});
  CHECK(column("x y\n1 7\n2 8\n3 9\n", "y", {.row_names = true}) == Reals{7, 8, 9});
}

TEST_CASE("only a variable's own cells, or the user, say whether a mark separates thousands") {
  const Reals whole{987, 1234, 12500};
  const Reals fractions{987, 1.234, 12.5};
  const auto table = [](const std::string& other, char mark) {
    return other + "y\n" + other + "987\n" + other + '1' + mark + "234\n" + other + "12" + mark + "500\n";
  };
  for (const std::string other :
       {"0.5;", "0,5;", "1.234,50\t", "12,50 \u20AC\t", "31.12.2024\t", "01.02\t", "\"0,5\","}) {
    CAPTURE(other);
    check_refused([&] { column(table(other, '.')); }, {"y.csv:3:2", "1.234 if", "1234 if", "--decimal"});
    CHECK(column(table(other, '.'), "y", {'.'}) == fractions);
    CHECK(column(table(other, '.'), "y", {','}) == whole);
  }
  for (const std::string other : {"", "1;", "0,5;", "1,234.50;", "0.5\t"}) {
    CAPTURE(other);
    check_refused([&] { column(table(other, ',')); }, {"\"1,234\"", "--decimal"});
    CHECK(column(table(other, ','), "y", {'.'}) == whole);
    CHECK(column(table(other, ','), "y", {','}) == fractions);
  }
  for (const std::string other : {"", "1,", "1\t", "1 ", "0.5|", "31.12.2024,", "\"1,234\","}) {
    CAPTURE(other);
    CHECK(column(table(other, '.')) == fractions);
  }
  CHECK(column("x;y\n1;1.234\n2;1.234,5\n3;1.234.567\n") == Reals{1234, 1234.5, 1234567});
  CHECK(column("x;y\n1;1.234\n2;0.5\n3;7\n", "y", {','}) == Reals{1.234, 0.5, 7});
  CHECK(matrix("1,5\n2,25\n", {2}, {','}) == Reals{1.5, 2.25});
  check_refused([] { column("x;y\n1;1,23,4\n2;1\n3;1\n", "y", {'.'}); }, {"not a number"});
}

TEST_CASE("a host's locale changes nothing") {
  const auto folder = std::filesystem::temp_directory_path() / ("jrjc-locale-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  const std::string compile = "localedef -i tr_TR -f ISO-8859-9 '" + (folder / "tr_TR").string() + "'";
  const bool is_compiled = std::system(compile.c_str()) == 0;
  setenv("LOCPATH", folder.c_str(), 1);
  if (is_compiled) std::locale::global(std::locale("tr_TR"));
  std::filesystem::remove_all(folder);
  if (!is_compiled) {
    MESSAGE("skipped: there are no sources of locales");
    return;
  }
  CHECK(std::tolower('I') != 'i');
  CHECK(column("x,ID\n0,1.5\n0,1.234\n0,1e-400\n", "id") == Reals{1.5, 1.234, 0});
  std::locale::global(std::locale::classic());
}

}  // namespace
}  // namespace jrjc::test

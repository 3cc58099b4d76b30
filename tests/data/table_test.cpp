#include "tests/data/support.h"

namespace jrjc::test {
namespace {

using Reals = std::vector<double>;

Reals matrix(const std::string& text, const std::vector<std::int64_t>& shape = {2, 3}) {
  const TemporaryFile file("X.csv", text);
  DataSet data;
  data.add_data_argument("X=" + file.path);
  return read(data, "X", shape);
}

Reals column(const std::string& text, const std::string& header = "y") {
  const TemporaryFile file("y.csv", text);
  DataSet data;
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
  check_refused([] { matrix("1 2 3\n4 5 6\n"); }, {"\"4 5 6\"", "spaces do not"});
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

TEST_CASE("a header that names the candidates must have their order") {
  for (const std::string text : {"a,B,c\n1,2,3\n", "a,B,c\nfirst,1,2,3\n"}) {
    const TemporaryFile file("X.csv", text);
    DataSet data;
    data.add_file("X", file.path);
    using Names = std::vector<std::string>;
    CHECK_NOTHROW(data.require_column_order(Names{"a", "c"}));
    CHECK_NOTHROW(data.require_column_order(Names{"c", "a", "other"}));
    check_refused([&] { data.require_column_order(Names{"a", "c", "b"}); },
                  {"X.csv", "\"b\" comes before \"c\""});
  }
}

TEST_CASE("a column is found by its header") {
  for (const std::string text : {
           "y\n1.5\n-2\n3.125\n",
           "id,note,Y\n1,\"a, b\nc\",1.5\n2,,-2\n3,d;e,3.125\n",
           "Y\n\nx;y\nNA;1,5\n1;-2\n2;3,125\n",
           "y\n1,5\n-2\n3,125\n",
           "x\ty\n1\t0\t1.5\n2\t0\t-2\n3\t0\t3.125\n",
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

}  // namespace
}  // namespace jrjc::test

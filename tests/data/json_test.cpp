#include <cmath>
#include <limits>

#include "tests/data/support.h"

namespace jrjc::test {
namespace {

using Reals = std::vector<double>;
using Ints = std::vector<std::int64_t>;

DataSet json(const std::string& text) {
  DataSet data;
  data.add_json_text(text, "data.json");
  return data;
}

TEST_CASE("arrays are read with the last index fastest") {
  const DataSet data = json(R"({"N": 2, "X": [[1, 2, 3], [4, 5, 6.5]], "n": [2.0, 1e+05, true]})");
  CHECK(read<std::int64_t>(data, "N", {}) == Ints{2});
  CHECK(read(data, "X", {2, 3}) == Reals{1, 2, 3, 4, 5, 6.5});
  CHECK(read<std::int64_t>(data, "n", {3}) == Ints{2, 100000, 1});
}

TEST_CASE("numbers are rounded correctly, and may be infinite or NaN") {
  const double infinity = std::numeric_limits<double>::infinity();
  const DataSet data = json(R"({"v": ["Inf", Infinity, "-inf", "+Infinity", -Infinity], "w": [NaN, "nan"],
                                "x": [0.30000000000000004, 4.9e-324, 1e-400, 1.7976931348623157e308]})");
  CHECK(read(data, "v", {5}) == Reals{infinity, infinity, -infinity, infinity, -infinity});
  for (const double value : read(data, "w", {2})) CHECK(std::isnan(value));
  CHECK(read(data, "x", {4}) == Reals{0.1 + 0.2, 4.9e-324, 0, 1.7976931348623157e308});
}

TEST_CASE("long lists are read whole, and faults far into them are placed") {
  Reals numbers;
  std::string text = "{\"v\": [ ";
  for (int i = 0; i < 30'000; ++i) {
    numbers.push_back((i % 7 - 3) * 0.25 * i);
    text += std::to_string(numbers.back()) + (i % 3 == 0 ? " ,\r\n" : ",");
  }
  numbers.push_back(-std::numeric_limits<double>::infinity());
  CHECK(read(json(text + "-Infinity ]}"), "v", {30'001}) == numbers);
  check_refused([&] { read(json(text + "\n 1, null]}"), "v", {30'002}); }, {"data.json:10002:5", "v[30002]"});
  for (const char* ending :
       {"]}", "01]}", "1.]}", "1.e3]}", "1e]}", "-.5]}", "1 2]}", "1,,2]}", "0x1]}", "1"})
    check_refused([&] { json(text + "\n2," + ending); }, {"data.json:10002:", "not valid JSON"});
}

TEST_CASE("sizes of one may be left out, and empty arrays are alike") {
  const DataSet data = json(R"({"v": 2.5, "s": [3], "column": [1, 2], "none": []})");
  CHECK(read(data, "v", {1}) == Reals{2.5});
  CHECK(read(data, "s", {}) == Reals{3});
  CHECK(read(data, "column", {2, 1}) == Reals{1, 2});
  CHECK(read(data, "none", {0, 3}).empty());
  CHECK(read(data, "absent", {0}).empty());
  check_refused([&] { read(data, "none", {2, 3}); }, {"none", "2 x 3", "0 values"});
  check_refused([&] { read(data, "column", {0}); }, {"column"});
}

TEST_CASE("a wrong value is reported with its place and index") {
  const DataSet data = json(
      "{\"X\": [[1, 2], [3, 4], [5, 6]],\n \"w\": [[1, 2], [null, 3]], \"big\": 3000000000,\n"
      "\"half\": [1, 1.5], \"ragged\": [[1, 2], [3]], \"mixed\": [1, [2]], \"label\": \"NA\"}");
  CHECK(read(data, "big", {}) == Reals{3e9});
  check_refused([&] { read(data, "X", {2, 3}); }, {"data.json:1:2", "2 x 3", "3 x 2", "row by row"});
  check_refused([&] { read(data, "X", {6}); }, {"6 values"});
  check_refused([&] { read(data, "w", {2, 2}); }, {"data.json:2:17", "w[2,1] is null"});
  check_refused([&] { read<std::int64_t>(data, "big", {}); }, {"big is 3000000000", "2147483647"});
  check_refused([&] { read<std::int64_t>(data, "half", {2}); }, {"half[2] is 1.5", "whole"});
  check_refused([&] { read(data, "ragged", {2, 2}); }, {"ragged[2] is a list of 1"});
  check_refused([&] { read(data, "mixed", {2}); }, {"mixed[2] is a list"});
  check_refused([&] { read(data, "label", {}); }, {"label is \"NA\""});
  check_refused([&] { read(data, "x", {3, 2}); }, {"x is missing", "\"X\""});
}

TEST_CASE("tuples are read slot by slot") {
  const DataSet data =
      json(R"({"t": [{"1": 1, "2": {"1": [2, 3], "2": 4}}, {"2": {"1": [6, 7], "2": 8}, "1": 5}],
                                "short": [{"1": 1, "2": 2}, {"1": 3}], "none": [], "plain": 1})");
  CHECK(data.contains("t.2.1"));
  CHECK(read(data, "t.1", {2}) == Reals{1, 5});
  CHECK(read(data, "t.2.1", {2, 2}) == Reals{2, 3, 6, 7});
  CHECK(read(data, "none.2", {0, 3}).empty());
  check_refused([&] { read(data, "t.3", {2}); }, {"t.3 is missing"});
  check_refused([&] { read(data, "t", {2}); }, {"object"});
  check_refused([&] { read(data, "plain.1", {}); }, {"plain.1", "tuple"});
  check_refused([&] { read(data, "short.2", {2}); }, {"short[2]", "fewer slots"});
}

TEST_CASE("bad syntax, repeated names and deep nesting are refused") {
  check_refused([] { json("{\"a\": 1,\n \"a\": 2}"); }, {"data.json:2:2", "a is given twice"});
  check_refused([] { json(R"({"a": [1, 2,]})"); }, {"data.json:1:13", "comma"});
  check_refused([] { json(R"({"a": [1, 2)"); }, {"ends here"});
  check_refused([] { json(std::string("{}\0{", 4)); }, {"not valid JSON"});
  check_refused([] { json("[1, 2]"); }, {"object of variables"});
  check_refused([] { json(std::string(100000, '[')); }, {"deeper than 64"});
}

TEST_CASE("arguments bind names once") {
  const TemporaryFile whole("all.json", "\uFEFF{\r\n\"v\": 4\r\n}\r\n");
  const TemporaryFile bare("bare.json", "[[1, 2]]");
  DataSet data;
  data.add_data_argument(whole.path);
  data.add_data_argument("m=" + bare.path);
  data.add_set_argument("h=.5");
  data.add_init_argument("mu=[6, 11]");
  CHECK(read(data, "v", {}) == Reals{4});
  CHECK(read(data, "m", {1, 2}) == Reals{1, 2});
  CHECK(read(data, "h", {}) == Reals{0.5});
  CHECK(read(data, "mu", {2}) == Reals{6, 11});
  CHECK(data.files().size() == 2);
  CHECK(data.bindings().front().origin == "--set h");
  check_refused([&] { data.add_set_argument("v=5"); }, {"--set v", "twice", "all.json:2:1"});
  check_refused([&] { data.add_set_argument("q=1,5"); }, {"\"1,5\" is not a number"});
  check_refused([&] { data.add_data_argument("absent.json"); }, {"absent.json", "cannot open"});
}

TEST_CASE("an overlay replaces whole variables") {
  DataSet top;
  top.add_array("t.1", Ints{2}, Reals{7, 8});
  const DataSet data = json(R"({"t": {"1": [1, 2], "2": 3}, "u": 4})").overlaid(top);
  CHECK(read(data, "t.1", {2}) == Reals{7, 8});
  CHECK(read(data, "u", {}) == Reals{4});
  CHECK_FALSE(data.contains("t.2"));
  check_refused([&] { top.add_value("t", "1", "here"); }, {"twice"});
  check_refused([&] { top.add_array("z", Ints{3}, Reals{1}); }, {"3 values"});
}

TEST_CASE("points have the model's dimension") {
  const TemporaryFile two("two.json", "[[1, 2], [3, 4]]");
  const TemporaryFile empty("empty.json", "[[]]");
  CHECK(read_points(two.path, 2) == std::vector<Reals>{{1, 2}, {3, 4}});
  CHECK(read_points(empty.path, 0).size() == 1);
  check_refused([&] { read_points(two.path, 3); }, {"3 unconstrained values", "2 x 2"});
}

}  // namespace
}  // namespace jrjc::test

#include <cmath>

#include "runtime/data/bound_value.h"
#include "tests/data/support.h"

namespace jrjc::test {
namespace {

using Reals = std::vector<double>;
using Ints = std::vector<std::int64_t>;

DataSet dump(const std::string& text, const std::string& name = "data.R") {
  const TemporaryFile file(name, text);
  DataSet data;
  data.add_data_argument(file.path);
  return data;
}

TEST_CASE("a dump has numbers, lists, ranges and zeros") {
  const DataSet data = dump(
      "# made by hand\r\nN <- 3L; \"x\" <-\r\nc(- 1.5, +2e-1, .5E+1) # three\n'up' = -1:1\n`down`<-3:1\n"
      "mixed <- c(a = 7, 2:3, TRUE, integer(2), 9)\nnone <- integer(0)\nnil <- double()\ninf <- c(-Inf, NaN)",
      "data.txt");
  CHECK(read<std::int64_t>(data, "N", {}) == Ints{3});
  CHECK(read(data, "N", {1}) == Reals{3});
  CHECK(read(data, "x", {3}) == Reals{-1.5, 0.2, 5});
  CHECK(read(data, "up", {3}) == Reals{-1, 0, 1});
  CHECK(read<std::int64_t>(data, "down", {3}) == Ints{3, 2, 1});
  CHECK(read(data, "mixed", {7}) == Reals{7, 2, 3, 1, 0, 0, 9});
  CHECK(read(data, "none", {0}).empty());
  CHECK(read(data, "nil", {2, 0}).empty());
  CHECK(read(data, "inf", {2})[0] == -INFINITY);
  CHECK(std::isnan(read(data, "inf", {2})[1]));
}

TEST_CASE("a dump's arrays have their first index fastest") {
  const DataSet data = dump(R"(
      X <- structure(c(1, 4, 2, 5, 3, 6), .Dim = c(2, 3))
      named <- structure(1:6, dim = 3:2, dimnames = list(NULL, c("a", "b\"")))
      cube <- structure(.Data = 1:12, .Dim = c(2L, 3L, 2L))
      empty <- structure(integer(0), .Dim = c(2, 0))
      group <- structure(c(2L, 1L), levels = c("no", "yes"), class = "factor"))");
  CHECK(read(data, "X", {2, 3}) == Reals{1, 2, 3, 4, 5, 6});
  CHECK(read(data, "named", {3, 2}) == Reals{1, 4, 2, 5, 3, 6});
  CHECK(data.value_of("named")->labels()[1] == std::vector<std::string>{"a", "b\""});
  CHECK(read(data, "cube", {2, 3, 2}) == Reals{1, 7, 3, 9, 5, 11, 2, 8, 4, 10, 6, 12});
  CHECK(read(data, "empty", {2, 0}).empty());
  CHECK(read(data, "group", {2}) == Reals{2, 1});
  check_refused([&] { read(data, "X", {3, 2}); }, {"data.R:2:7", "3 x 2", "2 x 3"});
  check_refused([&] { read(data, "X", {6}); }, {"6 values"});
}

TEST_CASE("what is not an array of numbers is refused when a model reads it") {
  const DataSet data = dump(
      "gap <- c(1, NA)\ntext <- c('1', '2')\nframe <- list(a = 1, b = 2)\nflat <- 1:4\nhalf <- c(1, 1.5)\n"
      "short <- structure(1:3, .Dim = c(2, 2))\ncall <- rep(1, 2)\nodd <- 0.5:2");
  check_refused([&] { read(data, "gap", {2}); }, {"data.R:1:", "\"NA\"", "missing"});
  check_refused([&] { read(data, "text", {2}); }, {"not a number"});
  check_refused([&] { read(data, "frame", {2}); }, {"list(...)"});
  check_refused([&] { read(data, "call", {2}); }, {"rep(...)"});
  check_refused([&] { read(data, "flat", {2, 2}); }, {".Dim"});
  check_refused([&] { read<std::int64_t>(data, "half", {2}); }, {"half[2] is 1.5"});
  check_refused([&] { read(data, "short", {2, 2}); }, {"3 numbers", "2 x 2"});
  check_refused([&] { read(data, "odd", {2}); }, {"whole"});
}

TEST_CASE("a dump's bad syntax, and what passes a limit, are refused at once") {
  check_refused([] { dump("y <- c(1, 2\nN <- 2"); }, {"data.R:2:1", "\")\""});
  check_refused([] { dump("y <- 1/3"); }, {"data.R:1:7", "\"/\""});
  check_refused([] { dump("y <- 1,5"); }, {"data.R:1:7"});
  check_refused([] { dump("y <- c(1,,2)"); }, {"a value"});
  check_refused([] { dump("y <- "); }, {"the end of the file"});
  check_refused([] { dump("\"y <- 1"); }, {"never closed"});
  check_refused([] { dump("y <- 1\ny <- 2"); }, {"twice"});
  check_refused([] { dump("y <- 1:1e18"); }, {"500000000", "limit"});
  check_refused([] { dump("y <- 1:Inf"); }, {"limit"});
  check_refused([] { dump("a <- double(3e8)\nb <- double(3e8)"); }, {"limit"});
  check_refused([] { dump("y <- " + std::string(2 << 20, '1')); }, {"limit"});
  std::string nested = "y <- ";
  for (int i = 0; i < 10000; ++i) nested += "c(";
  check_refused([&] { dump(nested); }, {"deeper than 64"});
  check_refused([] { dump("x y\n1 2\n", "table.txt"); }, {"neither JSON nor an R dump", "NAME="});
}

}  // namespace
}  // namespace jrjc::test

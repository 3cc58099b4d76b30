// The input is read in each way that data can be bound, and asked for in several shapes and both types. It is
// refused if none of these succeeds.

#include <algorithm>
#include <cmath>
#include <functional>
#include <sstream>

#include "jrjc/error.h"
#include "runtime/data/data_set.h"
#include "runtime/data/r_dump.h"
#include "runtime/data/table_value.h"
#include "tests/fuzz/target.h"

namespace jrjc::fuzz {
namespace {

using Reader = std::function<void(const DataRequest&)>;

bool succeeds(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool fits_a_shape(const std::string& name, const Reader& read) {
  constexpr double unwritten = -0x1.23456789abcdep-999;
  bool fits = false;
  for (const std::vector<std::int64_t>& shape :
       {std::vector<std::int64_t>{}, {2}, {3}, {0, 3}, {2, 3}, {2, 1, 2}}) {
    std::size_t size = 1;
    for (const std::int64_t extent : shape) size *= static_cast<std::size_t>(extent);
    std::vector<double> reals(size, unwritten);
    if (!succeeds([&] { read({name, shape, std::span(reals)}); })) continue;
    require(std::ranges::count(reals, unwritten) == 0, "every element is written");
    fits = fits || size > 0;
    std::vector<std::int64_t> integers(size);
    if (!succeeds([&] { read({name, shape, std::span(integers)}); })) continue;
    require(std::ranges::equal(reals, integers, [](double a, auto b) { return a == static_cast<double>(b); }),
            "integers are read as reals are");
  }
  return fits;
}

bool has_values(const DataSet& data) {
  const Reader read = [&](const DataRequest& request) {
    std::visit([&](auto values) { data.read(request.name, request.shape, values); }, request.values);
  };
  bool found = false;
  for (const std::string name : {"y", "y.1", "y.2.1"}) found = fits_a_shape(name, read) || found;
  return found;
}

bool has_values(const BoundValue& table) {
  return fits_a_shape("y", [&](const DataRequest& request) { table.read("", request); });
}

}  // namespace

void read_input(std::string_view input) {
  bool found = false;
  const auto attempt = [&](const std::function<bool(DataSet&, std::istream&)>& way) {
    DataSet data;
    std::istringstream stream{std::string(input)};
    succeeds([&] { found = way(data, stream) || found; });
  };
  attempt([&](DataSet& data, std::istream&) {
    data.add_json_text(input, "data.json");
    return !data.overlaid(data).bindings().empty() && has_values(data);
  });
  attempt([&](DataSet& data, std::istream&) {
    data.add_value("y", input, "--set y");
    return has_values(data);
  });
  attempt([](DataSet&, std::istream& stream) {
    return std::ranges::any_of(read_r_dump(stream, "data.R"),
                               [](const auto& variable) { return has_values(*variable.second); });
  });
  for (const TableOptions options : {TableOptions{}, TableOptions{'.', true}, TableOptions{',', false}}) {
    attempt([&](DataSet&, std::istream& stream) {
      const auto table = read_table(stream, "y.csv", options);
      static_cast<void>(table->labels());
      return has_values(*table);
    });
    attempt([&](DataSet&, std::istream& stream) {
      return has_values(*read_column(stream, "y.csv", "y", options));
    });
  }
  if (!found) throw InputError("this is no value of y");
}

}  // namespace jrjc::fuzz

#include "jrjc/data.h"

#include "jrjc/error.h"
#include "runtime/data/data_set.h"
#include "support/host_boundary.h"

namespace jrjc {

Data::Data() : values_(std::make_shared<DataSet>()) {}

// Adding to a copy leaves this and every other Data as they were if the addition fails.
template <class Addition>
Data& Data::add(const Addition& addition) {
  const LibraryScope scope;
  auto extended = std::make_shared<DataSet>(*values_);
  addition(*extended);
  values_ = std::move(extended);
  return *this;
}

Data& Data::set_decimal_mark(char mark) {
  if (mark != 0 && mark != '.' && mark != ',') throw InputError("the decimal mark is '.' or ','");
  return add([&](DataSet& set) { set.table_options.decimal_mark = mark; });
}

Data& Data::set_row_names(bool row_names) {
  return add([&](DataSet& set) { set.table_options.row_names = row_names; });
}

Data& Data::add_file(const std::filesystem::path& path) {
  return add([&](DataSet& set) { set.add_file(path); });
}

Data& Data::add_json_file(const std::filesystem::path& path) {
  return add([&](DataSet& set) { set.add_json_file(path); });
}

Data& Data::add_json(std::string_view text) {
  return add([&](DataSet& set) { set.add_json_text(text, "<data>"); });
}

Data& Data::add_file(const std::string& name, const std::filesystem::path& path) {
  return add([&](DataSet& set) { set.add_file(name, path); });
}

Data& Data::add_column(const std::string& name, const std::filesystem::path& path,
                       const std::string& header) {
  return add([&](DataSet& set) { set.add_column(name, path, header); });
}

Data& Data::add_factor(const std::string& name, const std::filesystem::path& path, const std::string& header,
                       std::span<const std::string> levels) {
  return add([&](DataSet& set) { set.add_factor(name, path, header, levels); });
}

Data& Data::add_array(const std::string& name, std::span<const std::int64_t> shape,
                      std::span<const double> values) {
  return add([&](DataSet& set) { set.add_array(name, shape, values); });
}

Data& Data::add_vector(const std::string& name, std::span<const double> values) {
  const std::int64_t size = std::ssize(values);
  return add_array(name, {&size, 1}, values);
}

Data& Data::add_scalar(const std::string& name, double value) { return add_array(name, {}, {&value, 1}); }

Data& Data::add_argument(Flag flag, const std::string& argument) {
  return add([&](DataSet& set) {
    switch (flag) {
      case Flag::Data: set.add_data_argument(argument); break;
      case Flag::Column: set.add_column_argument(argument); break;
      case Flag::Set: set.add_set_argument(argument); break;
      case Flag::Init: set.add_init_argument(argument); break;
      case Flag::Factor: set.add_factor_argument(argument); break;
    }
  });
}

std::vector<std::vector<double>> load_points(const std::filesystem::path& path, std::size_t dimension) {
  const LibraryScope scope;
  return read_points(path, dimension);
}

}  // namespace jrjc

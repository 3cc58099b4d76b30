#include "runtime/data/data_set.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <sstream>

#include "jrjc/error.h"
#include "runtime/data/bound_value.h"
#include "runtime/data/cell.h"
#include "runtime/data/factor.h"
#include "runtime/data/json_reader.h"
#include "runtime/data/r_dump.h"
#include "runtime/data/table_value.h"
#include "runtime/data/text_file.h"
#include "support/ascii.h"

namespace jrjc {
namespace {

std::shared_ptr<JsonArray> array_of(const std::string& origin, Shape shape, std::span<const double> values) {
  auto array = std::make_shared<JsonArray>(origin);
  array->shape.assign(shape.begin(), shape.end());
  array->numbers.assign(values.begin(), values.end());
  return array;
}

struct Assignment {
  std::string name;
  std::string value;
};

/// Splits `NAME=VALUE`, where NAME could be a variable or a tuple's slot.
std::optional<Assignment> as_assignment(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos) return std::nullopt;
  const std::string name(trimmed(std::string_view(argument).substr(0, equals)));
  const auto in_name = [](char c) { return is_alphanumeric(c) || c == '_' || c == '.'; };
  if (name.empty() || !std::ranges::all_of(name, in_name)) return std::nullopt;
  return Assignment{name, argument.substr(equals + 1)};
}

bool file_exists(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

/// The colon after the path in `FILE:HEADER`. Both may hold colons.
std::size_t end_of_path(const std::string& text) {
  std::size_t colon = text.find(':');
  while (colon != text.rfind(':') && !file_exists(text.substr(0, colon))) colon = text.find(':', colon + 1);
  return colon;
}

/// Looks past a `.gz`.
bool has_extension(const std::filesystem::path& path, std::string_view extension) {
  const bool is_compressed = equal_ignoring_case(path.extension().string(), ".gz");
  return equal_ignoring_case((is_compressed ? path.stem() : path).extension().string(), extension);
}

bool is_named_as_table(const std::filesystem::path& path) {
  return has_extension(path, ".csv") || has_extension(path, ".tsv");
}

bool starts_as_json(const TextFile& file) {
  const std::size_t first = file.head().find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && (file.head()[first] == '[' || file.head()[first] == '{');
}

std::string variable_of(const std::string& name) {
  const std::size_t dot = name.find('.');
  const bool is_slot = dot != name.npos && name.find_first_not_of(".0123456789", dot) == name.npos;
  return is_slot ? name.substr(0, dot) : name;
}

}  // namespace

void DataSet::add_data_argument(const std::string& argument) {
  if (const auto assignment = as_assignment(argument); assignment && !file_exists(argument)) {
    add_file(assignment->name, assignment->value);
  } else if (is_named_as_table(argument)) {
    throw InputError(fmt::format(
        "{0}: a table needs the name of its variable; write --data NAME={0} or --data-column NAME={0}:HEADER",
        argument));
  } else {
    add_file(argument);
  }
}

void DataSet::add_column_argument(const std::string& argument) {
  const auto assignment = as_assignment(argument);
  if (!assignment || assignment->value.find(':') == std::string::npos) {
    throw InputError(fmt::format("--data-column {}: write NAME=FILE:HEADER", quoted_text(argument)));
  }
  const std::string& text = assignment->value;
  const std::size_t colon = end_of_path(text);
  add_column(assignment->name, text.substr(0, colon), text.substr(colon + 1));
}

void DataSet::add_factor_argument(const std::string& argument) {
  const auto assignment = as_assignment(argument);
  if (!assignment || assignment->value.find(':') == std::string::npos)
    throw InputError(
        fmt::format("--data-factor {}: write NAME=FILE:HEADER=LEVEL,LEVEL", quoted_text(argument)));
  const std::string& text = assignment->value;
  const std::size_t colon = end_of_path(text);
  const std::size_t equals = std::min(text.find('=', colon), text.size());
  std::vector<std::string> levels;
  for (std::size_t mark = equals; mark < text.size(); mark = text.find(',', mark + 1))
    levels.push_back(text.substr(mark + 1, text.find(',', mark + 1) - mark - 1));
  add_factor(assignment->name, text.substr(0, colon), text.substr(colon + 1, equals - colon - 1), levels);
}

void DataSet::add_set_argument(const std::string& argument) {
  const auto assignment = as_assignment(argument);
  if (!assignment) throw InputError(fmt::format("--set {}: write NAME=VALUE", quoted_text(argument)));
  add_value(assignment->name, assignment->value, "--set " + assignment->name);
}

void DataSet::add_init_argument(const std::string& argument) {
  if (file_exists(argument) || argument.find('=') == std::string::npos) {
    add_file(argument);
  } else if (const auto assignment = as_assignment(argument)) {
    add_value(assignment->name, assignment->value, "--init " + assignment->name);
  } else {
    throw InputError(fmt::format("--init {}: write FILE, or NAME=VALUE for a whole variable, as in mu=[6,11]",
                                 quoted_text(argument)));
  }
}

void DataSet::add_file(const std::filesystem::path& path) {
  TextFile file(path);
  if (has_extension(path, ".json") || starts_as_json(file)) {
    add_json(file, path.string());
  } else if (has_extension(path, ".R") || starts_as_r_dump(file.head())) {
    for (const auto& [name, value] : read_r_dump(file, path.string())) bind(name, value);
  } else {
    throw InputError(
        fmt::format("{0}: this is neither JSON nor an R dump. If it is a table, write --data NAME={0} or "
                    "--data-column NAME={0}:HEADER",
                    path.string()));
  }
  files_.push_back(path);
}

void DataSet::add_json_file(const std::filesystem::path& path) {
  TextFile file(path);
  add_json(file, path.string());
  files_.push_back(path);
}

void DataSet::add_json_text(std::string_view text, const std::string& origin) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::istringstream input{std::string(text)};
  add_json(input, origin);
}

void DataSet::add_json(std::istream& input, const std::string& origin) {
  const auto root = read_json(input, origin, "");
  if (root->objects != 1 || !root->shape.empty()) {
    throw InputError(fmt::format(
        R"({0}: expected an object of variables, such as {{"N": 2, "y": [1, 2]}}; a bare value needs a name, as in NAME={0})",
        origin));
  }
  for (const auto& [name, array] : root->members) bind(name, array);
}

void DataSet::add_file(const std::string& name, const std::filesystem::path& path) {
  TextFile file(path);
  if (has_extension(path, ".json") || (!is_named_as_table(path) && starts_as_json(file))) {
    bind(name, read_json(file, path.string(), name));
  } else if (has_extension(path, ".R")) {
    throw InputError(fmt::format("{0}: an R dump names its own variables; write --data {0}", path.string()));
  } else {
    bind(name, read_table(file, path.string(), table_options));
  }
  files_.push_back(path);
}

void DataSet::add_column(const std::string& name, const std::filesystem::path& path,
                         const std::string& header) {
  TextFile file(path);
  bind(name, read_column(file, path.string(), std::string(trimmed(header)), table_options));
  files_.push_back(path);
}

void DataSet::add_factor(const std::string& name, const std::filesystem::path& path,
                         const std::string& header, std::span<const std::string> levels) {
  TextFile file(path);
  const std::vector<double> codes =
      read_factor(file, path.string(), std::string(trimmed(header)), levels, table_options);
  const std::int64_t size = std::ssize(codes);
  bind(name, array_of(path.string(), {&size, 1}, codes));
  files_.push_back(path);
}

void DataSet::add_value(const std::string& name, std::string_view text, const std::string& origin) {
  if (const auto number = parse_number(trimmed(text))) {
    bind(name, array_of(origin, Shape{}, std::span(&*number, 1)));
    return;
  }
  if (text.find_first_of("[{") == text.npos && text != "true" && text != "false") {
    throw InputError(
        fmt::format("{}: {} is not a number, nor a JSON list such as [1.5,2]", origin, quoted_text(text)));
  }
  std::istringstream input{std::string(text)};
  bind(name, read_json(input, origin, name));
}

void DataSet::add_array(const std::string& name, Shape shape, std::span<const double> values) {
  const bool has_negative_size = std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; });
  const double size = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
  if (has_negative_size || size != static_cast<double>(values.size())) {
    throw InputError(fmt::format("{} is given the shape of {}, and {} numbers", name, describe_shape(shape),
                                 values.size()));
  }
  bind(name, array_of("the array given for " + name, shape, values));
}

void DataSet::bind(const std::string& name, std::shared_ptr<const BoundValue> value) {
  // A tuple is bound either whole or slot by slot.
  auto earlier = find(name);
  if (const auto slot = values_.lower_bound(name + '.'); slot != values_.end() &&
                                                         slot->first.starts_with(name + '.') &&
                                                         variable_of(slot->first) != slot->first) {
    earlier = slot;
  }
  if (earlier != values_.end()) {
    throw InputError(fmt::format("{}: {} is given twice (a duplicate of {})", value->origin(),
                                 quoted_text(name), earlier->second->origin()));
  }
  values_.emplace(name, std::move(value));
}

DataSet::Values::const_iterator DataSet::find(std::string name) const {
  while (!values_.contains(name) && variable_of(name) != name) name.erase(name.rfind('.'));
  return values_.find(name);
}

DataSet DataSet::overlaid(const DataSet& top) const {
  DataSet result = top;
  std::vector<std::string> replaced;
  for (const Binding& binding : top.bindings()) replaced.push_back(binding.name);
  for (const auto& [name, value] : values_) {
    if (!std::ranges::binary_search(replaced, variable_of(name))) result.values_.emplace(name, value);
  }
  result.files_.insert(result.files_.begin(), files_.begin(), files_.end());
  return result;
}

std::vector<DataSet::Binding> DataSet::bindings() const {
  std::map<std::string, std::string> origins;
  for (const auto& [name, value] : values_) origins.emplace(variable_of(name), value->origin());
  std::vector<Binding> result;
  for (const auto& [name, origin] : origins) result.push_back({name, origin});
  return result;
}

const BoundValue* DataSet::value_of(const std::string& name) const {
  const auto entry = values_.find(name);
  return entry == values_.end() ? nullptr : entry->second.get();
}

bool DataSet::contains(const std::string& name) const { return find(name) != values_.end(); }

void DataSet::fill(const DataRequest& request) const {
  const auto entry = find(request.name);
  if (entry != values_.end()) {
    const std::string_view slots = std::string_view(request.name).substr(entry->first.size());
    if (!slots.empty() && !entry->second->may_be_tuple()) {
      throw InputError(
          fmt::format(R"({}: {} is declared as a tuple; write it in JSON, as {{"1": ..., "2": ...}})",
                      entry->second->origin(), entry->first));
    }
    entry->second->read(slots, request);
    return;
  }
  if (request.size() == 0) return;

  std::vector<std::string> paths;
  for (const auto& path : files_) paths.push_back(path.string());
  std::string message = fmt::format("the variable {} is missing from the data", request.name);
  if (!paths.empty()) message += fmt::format(" ({})", fmt::join(paths, ", "));
  const auto alike = std::ranges::find_if(
      values_, [&](const auto& value) { return equal_ignoring_case(trimmed(value.first), request.name); });
  if (alike == values_.end()) throw InputError(message + "; give it with --data, --data-column or --set");
  throw InputError(fmt::format("{}; names must match exactly, and {} has {}", message,
                               alike->second->origin(), quoted_text(alike->first)));
}

void DataSet::read(const std::string& name, Shape shape, std::span<double> values) const {
  fill({name, shape, values});
}

void DataSet::read(const std::string& name, Shape shape, std::span<std::int64_t> values) const {
  fill({name, shape, values});
}

std::vector<std::vector<double>> read_points(const std::filesystem::path& path, std::size_t dimension) {
  TextFile file(path);
  const auto array = read_json(file, path.string(), "points");
  if (!array->fault.empty()) throw InputError(array->fault);
  const auto& shape = array->shape;
  if (shape.size() == 1 && shape[0] == 0) return {};
  if (array->objects > 0 || shape.size() != 2 || static_cast<std::size_t>(shape[1]) != dimension) {
    throw InputError(
        fmt::format("{}: expected a list of points, each a list of {} unconstrained values, but found {}",
                    path.string(), dimension, array->objects > 0 ? "an object" : describe_shape(shape)));
  }
  std::vector<std::vector<double>> points;
  for (std::int64_t index = 0; index < shape[0]; ++index) {
    const auto first = array->numbers.begin() + index * shape[1];
    points.emplace_back(first, first + shape[1]);
  }
  return points;
}

}  // namespace jrjc

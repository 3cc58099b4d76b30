#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/data/data_source.h"
#include "runtime/data/table_options.h"

namespace jrjc {

class BoundValue;
struct DataRequest;

/// The values that a user supplies, as data or as a starting point. Copies are cheap and share the values.
/// Every `add` throws InputError for input that cannot be read and for a name that is already bound.
class DataSet : public DataSource {
 public:
  struct Binding {
    std::string name;
    /// For messages: `data.json:3:5`, `design.csv`, `--set N`.
    std::string origin;
  };

  /// `--data FILE` or `--data NAME=FILE`.
  void add_data_argument(const std::string& argument);
  /// `--data-column NAME=FILE:HEADER`.
  void add_column_argument(const std::string& argument);
  /// `--data-factor NAME=FILE:HEADER=LEVEL,LEVEL`.
  void add_factor_argument(const std::string& argument);
  /// `--set NAME=VALUE`.
  void add_set_argument(const std::string& argument);
  /// `--init FILE` or `--init NAME=VALUE`.
  void add_init_argument(const std::string& argument);

  /// For the tables that are added from now on.
  TableOptions table_options;

  /// Every variable of a file in Stan's JSON or R dump format.
  void add_file(const std::filesystem::path& path);
  /// Every member of an object in Stan's JSON format.
  void add_json_file(const std::filesystem::path& path);
  void add_json_text(std::string_view text, const std::string& origin);
  /// One variable, from a table or a file that holds a bare JSON value.
  void add_file(const std::string& name, const std::filesystem::path& path);
  /// One variable, from the column of a table that `header` heads.
  void add_column(const std::string& name, const std::filesystem::path& path, const std::string& header);
  /// One variable, from such a column of labels: the position of each among `levels`, from 1.
  void add_factor(const std::string& name, const std::filesystem::path& path, const std::string& header,
                  std::span<const std::string> levels);
  /// One variable, from the text of a JSON value.
  void add_value(const std::string& name, std::string_view text, const std::string& origin);
  /// One variable or tuple slot (`t.2`), copied from memory, with the last index varying fastest.
  void add_array(const std::string& name, std::span<const std::int64_t> shape,
                 std::span<const double> values);

  /// These values with those of `top`, which replace any of the same name.
  [[nodiscard]] DataSet overlaid(const DataSet& top) const;

  /// The variables in the order of their names. A tuple is one variable.
  [[nodiscard]] std::vector<Binding> bindings() const;
  /// The value bound to `name`, or null.
  [[nodiscard]] const BoundValue* value_of(const std::string& name) const;
  /// The files that were read.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

  [[nodiscard]] bool contains(const std::string& name) const override;
  void read(const std::string& name, std::span<const std::int64_t> shape,
            std::span<double> values) const override;
  void read(const std::string& name, std::span<const std::int64_t> shape,
            std::span<std::int64_t> values) const override;

 private:
  using Values = std::map<std::string, std::shared_ptr<const BoundValue>>;

  void add_json(std::istream& input, const std::string& origin);
  void bind(const std::string& name, std::shared_ptr<const BoundValue> value);
  /// What is bound to `name`, or to a tuple that it is a slot of.
  [[nodiscard]] Values::const_iterator find(std::string name) const;
  void fill(const DataRequest& request) const;

  Values values_;
  std::vector<std::filesystem::path> files_;
};

/// Reads a JSON list of points, each a list of `dimension` numbers.
std::vector<std::vector<double>> read_points(const std::filesystem::path& path, std::size_t dimension);

}  // namespace jrjc

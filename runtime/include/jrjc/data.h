#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/export.h"

namespace jrjc {

class DataSet;

/// Named values: the data of models, or a starting point. A model reads them by the types that it declares.
/// Copies are cheap. Every `add` throws InputError for input that cannot be read and for a name already
/// bound.
class JRJC_API Data {
 public:
  Data();

  /// For the tables that are added afterwards: whether `.` or `,` is the decimal mark, where numbers such as
  /// `1,234` could be read either way. Zero, the default, refuses them.
  Data& set_decimal_mark(char mark);
  /// For the tables that are added afterwards: whether a header that is one name short leaves the first
  /// column unnamed, as R writes it. By default such a table is refused unless it shows that itself.
  Data& set_row_names(bool row_names);

  /// Every variable of a file in Stan's JSON or R dump format. Any file may be compressed with gzip.
  Data& add_file(const std::filesystem::path& path);
  /// Every member of an object in Stan's JSON format.
  Data& add_json_file(const std::filesystem::path& path);
  Data& add_json(std::string_view text);
  /// One variable, from a table or a file that holds a bare JSON value.
  Data& add_file(const std::string& name, const std::filesystem::path& path);
  /// One variable, from the column of a table that `header` heads.
  Data& add_column(const std::string& name, const std::filesystem::path& path, const std::string& header);
  /// One variable of integers, from such a column of labels: the position of each among `levels`, from 1.
  Data& add_factor(const std::string& name, const std::filesystem::path& path, const std::string& header,
                   std::span<const std::string> levels);
  /// One variable, copied from memory, with the last index varying fastest.
  Data& add_array(const std::string& name, std::span<const std::int64_t> shape,
                  std::span<const double> values);
  Data& add_vector(const std::string& name, std::span<const double> values);
  Data& add_scalar(const std::string& name, double value);

  /// The command line's `--data`, `--data-column`, `--set`, `--init` and `--data-factor`.
  enum class Flag : std::uint8_t { Data, Column, Set, Init, Factor };
  /// Adds what `argument` means after that flag.
  Data& add_argument(Flag flag, const std::string& argument);

  /// For the library's own use.
  [[nodiscard]] const DataSet& values() const { return *values_; }

 private:
  template <class Addition>
  Data& add(const Addition& addition);

  std::shared_ptr<const DataSet> values_;
};

/// Reads a JSON list of points, each a list of `dimension` numbers.
JRJC_API std::vector<std::vector<double>> load_points(const std::filesystem::path& path,
                                                      std::size_t dimension);

}  // namespace jrjc

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace jrjc {

using Shape = std::span<const std::int64_t>;

/// The most numbers, or cells, that one file may hold.
inline constexpr std::size_t max_numbers_in_file = 500'000'000;

/// A model's request for one variable or tuple slot.
struct DataRequest {
  const std::string& name;
  Shape shape;
  std::variant<std::span<double>, std::span<std::int64_t>> values;

  [[nodiscard]] std::size_t size() const;
  /// Returns false if the type cannot hold `value`; `refuse_value` then says why.
  [[nodiscard]] bool store(std::size_t index, double value) const;

  [[noreturn]] void refuse_value(const std::string& place, std::size_t index, double value) const;
  /// `found` describes what is there, and may end in advice.
  [[noreturn]] void refuse_shape(const std::string& place, const std::string& found) const;
  /// The element at `index`, such as `X[2,1]`.
  [[nodiscard]] std::string element(std::size_t index) const;
};

/// What is bound to one name. It is interpreted when a model asks for it by type and shape.
class BoundValue {
 public:
  explicit BoundValue(std::string origin) : origin_(std::move(origin)) {}
  virtual ~BoundValue() = default;

  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] virtual bool may_be_tuple() const { return false; }
  /// The header of a matrix, if it has one.
  [[nodiscard]] virtual std::vector<std::string> column_names() const { return {}; }
  /// `slots` is what follows the bound name in the request's: nothing, or tuple slots such as `.2.1`.
  virtual void read(std::string_view slots, const DataRequest& request) const = 0;

 private:
  std::string origin_;
};

/// Fills the request from an array whose last index varies fastest. The shapes must agree, except that one of
/// them may leave out sizes of 1, as R does, and that all empty arrays are alike.
void read_array(Shape shape, const std::deque<double>& values, const std::string& place,
                const DataRequest& request);

/// `a single number`, `5 values`, `2 x 3 values`.
std::string describe_shape(Shape shape);

/// A decimal number, `Inf`, `Infinity` or `NaN` in any case, with an optional sign.
std::optional<double> parse_number(std::string_view text);

/// The user's text in quotes, shortened, with control characters escaped.
std::string quoted_text(std::string_view text);

/// Opens a text file, positioned after any UTF-8 byte-order mark. Throws InputError if it cannot be read.
std::ifstream open_text(const std::filesystem::path& path);

}  // namespace jrjc

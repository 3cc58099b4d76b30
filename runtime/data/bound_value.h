#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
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
inline constexpr std::size_t max_names_in_file = 100'000;
/// Of lists and objects in JSON, and of calls in an R dump.
inline constexpr std::size_t max_nesting = 64;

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
  /// The names of a matrix's rows and of its columns. Either list is empty if the file gives none.
  [[nodiscard]] virtual std::array<std::vector<std::string>, 2> labels() const { return {}; }
  /// `slots` is what follows the bound name in the request's: nothing, or tuple slots such as `.2.1`.
  virtual void read(std::string_view slots, const DataRequest& request) const = 0;

 private:
  std::string origin_;
};

/// Whether an array of `size` values has the request's shape. One of the shapes may leave out sizes of 1, as
/// R does, and all empty arrays are alike.
bool has_shape(Shape shape, std::size_t size, const DataRequest& request);

/// `a single number`, `5 values`, `2 x 3 values`.
std::string describe_shape(Shape shape);

/// A decimal number, `Inf`, `Infinity` or `NaN` in any case, with an optional sign.
std::optional<double> parse_number(std::string_view text);

/// The user's text in quotes, shortened, with control characters escaped.
std::string quoted_text(std::string_view text);

}  // namespace jrjc

#include "runtime/data/bound_value.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <system_error>

#include "jrjc/error.h"

namespace jrjc {
namespace {

constexpr double least_int = std::numeric_limits<std::int32_t>::min();
constexpr double greatest_int = std::numeric_limits<std::int32_t>::max();

/// Whether `shorter` is `longer` without some of its sizes of 1.
bool drops_ones(Shape longer, Shape shorter) {
  std::size_t matched = 0;
  for (const std::int64_t size : longer) {
    if (matched < shorter.size() && shorter[matched] == size) {
      ++matched;
    } else if (size != 1) {
      return false;
    }
  }
  return matched == shorter.size();
}

}  // namespace

std::size_t DataRequest::size() const {
  return std::visit([](auto span) { return span.size(); }, values);
}

bool DataRequest::store(std::size_t index, double value) const {
  if (const auto* reals = std::get_if<std::span<double>>(&values)) {
    (*reals)[index] = value;
    return true;
  }
  if (!(value >= least_int && value <= greatest_int) || value != std::floor(value)) return false;
  std::get<std::span<std::int64_t>>(values)[index] = static_cast<std::int64_t>(value);
  return true;
}

void DataRequest::refuse_value(const std::string& place, std::size_t index, double value) const {
  const std::string rule = value == std::floor(value)
                               ? fmt::format("must lie between {} and {}", least_int, greatest_int)
                               : "must be a whole number";
  throw InputError(
      fmt::format("{}: {} is {}, but it is declared int and {}", place, element(index), value, rule));
}

void DataRequest::refuse_shape(const std::string& place, const std::string& found) const {
  throw InputError(fmt::format("{}: {} is declared with the shape of {}, but has {}", place, name,
                               describe_shape(shape), found));
}

std::string DataRequest::element(std::size_t index) const {
  if (shape.empty()) return name;
  std::vector<std::size_t> indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(shape[axis]);
    indices[axis] = index % extent + 1;
    index /= extent;
  }
  return fmt::format("{}[{}]", name, fmt::join(indices, ","));
}

bool has_shape(Shape shape, std::size_t size, const DataRequest& request) {
  return size == request.size() &&
         (size == 0 || drops_ones(shape, request.shape) || drops_ones(request.shape, shape));
}

std::string describe_shape(Shape shape) {
  if (shape.empty()) return "a single number";
  if (shape.size() == 1 && shape[0] == 1) return "1 value";
  return fmt::format("{} values", fmt::join(shape, " x "));
}

std::optional<double> parse_number(std::string_view text) {
  constexpr std::string_view minus_sign = "\u2212";
  double sign = 1;
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  } else if (text.starts_with('-') || text.starts_with(minus_sign)) {
    text.remove_prefix(text[0] == '-' ? 1 : minus_sign.size());
    sign = -1;
  }
  if (text.empty() || text[0] == '-') return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    long double wide = 1;
    std::from_chars(text.data(), text.data() + text.size(), wide);
    return wide < 1 ? std::optional(sign * 0.0) : std::nullopt;
  }
  return sign * value;
}

std::string quoted_text(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = "\"";
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    const bool continues_character = (code & 0xC0U) == 0x80;
    if (shown.size() > longest + (continues_character ? 3 : 0)) return shown + "...\"";
    shown += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, byte);
  }
  return shown + '"';
}

}  // namespace jrjc

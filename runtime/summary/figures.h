#pragma once

// Numbers and lists as people read them. What is not defined is a dash.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace jrjc {

std::string with_decimals(double value, int decimals);
/// With that many significant digits, trailing zeros included.
std::string with_digits(double value, int digits);
/// Down to the third digit of `scale`, so that a mean and its quantiles end at the same place.
std::string at_scale(double value, double scale);
/// `1,250`.
std::string with_commas(std::int64_t count);
/// `1 chain`, `4 chains`.
std::string count_of(std::int64_t count, std::string_view noun);
/// `a, b, c, d, e and 4 more`.
std::string enumeration(std::span<const std::string> names, std::size_t most = 5);

}  // namespace jrjc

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
/// The same for a positive number, with zeros or an exponent in place of further digits before the point.
std::string rounded(double value, int digits);
/// Down to the third digit of `scale`, so that a mean and its quantiles end at the same place.
std::string at_scale(double value, double scale);
/// The number whose logarithm is given, also where that is beyond a double: `0.325`, `3.7e-348`.
std::string from_log(double logarithm);
/// With four decimals, unless that would round it to 0 or 1.
std::string probability_text(double value);
/// The same, for one that may be too small for a double.
std::string probability_from_log(double logarithm);
/// `1,250`.
std::string with_commas(std::int64_t count);
/// `1 chain`, `4 chains`.
std::string count_of(std::int64_t count, std::string_view noun);
/// `a, b, c, d, e and 4 more`.
std::string enumeration(std::span<const std::string> names, std::size_t most = 5);

}  // namespace jrjc

#include "runtime/summary/figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace jrjc {
namespace {

/// Of the first digit: 2 for hundreds.
int place_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

/// Shows `value` down to the digit at `last_place`, with an exponent where that would take many zeros.
std::string down_to(double value, int last_place) {
  const int first_place = value == 0 ? last_place : place_of(value);
  if (std::max(first_place, last_place + 2) < -4 || std::max(first_place, last_place) > 8) {
    return value == 0 ? "0" : fmt::format("{:.{}e}", value, std::clamp(first_place - last_place, 0, 16));
  }
  return with_decimals(value, std::clamp(-last_place, 0, 16));
}

}  // namespace

std::string with_decimals(double value, int decimals) {
  if (std::isnan(value)) return "-";
  const std::string text = fmt::format("{:.{}f}", value, decimals);
  return text.substr(text.find_first_not_of("-0.") == std::string::npos && text[0] == '-' ? 1 : 0);
}

std::string with_digits(double value, int digits) {
  if (!std::isfinite(value) || value == 0) return with_decimals(value, 0);
  return down_to(value, place_of(value) + 1 - digits);
}

std::string at_scale(double value, double scale) {
  if (!std::isfinite(value)) return with_decimals(value, 0);
  return std::isnormal(scale) ? down_to(value, place_of(scale) - 2) : fmt::format("{:g}", value);
}

std::string rounded(double value, int digits) {
  if (!(value >= 10 && std::isfinite(value))) return with_digits(value, digits);
  if (value >= 1e6) return fmt::format("{:.{}e}", value, digits - 1);
  const double unit = std::pow(10, place_of(value) + 1 - digits);
  return with_digits(std::round(value / unit) * unit, digits);
}

std::string from_log(double logarithm) {
  if (!std::isfinite(logarithm) || std::abs(logarithm) < 600) return rounded(std::exp(logarithm), 3);
  const double power = logarithm / std::numbers::ln10;
  const double tenths = std::round(10 * std::pow(10, power - std::floor(power)));
  const bool carries = tenths == 100;
  return fmt::format("{:.1f}e{:+.0f}", carries ? 1 : tenths / 10, std::floor(power) + (carries ? 1 : 0));
}

std::string probability_text(double value) {
  if (value > 0.99995 && value < 1) return ">0.9999";
  return value > 0 && value < 1e-4 ? fmt::format("{:.1e}", value) : with_decimals(value, 4);
}

std::string probability_from_log(double logarithm) {
  return logarithm <= -600 && std::isfinite(logarithm) ? from_log(logarithm)
                                                       : probability_text(std::exp(logarithm));
}

std::string with_commas(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string enumeration(std::span<const std::string> names, std::size_t most) {
  if (names.size() <= most) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.first(most), ", "), names.size() - most);
}

}  // namespace jrjc

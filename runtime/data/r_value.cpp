#include "runtime/data/r_value.h"

#include <cmath>

#include "jrjc/error.h"

namespace jrjc {

void RValue::append_run(double first, double step, std::size_t length) {
  runs_.push_back({numbers_.size(), first, step, length});
  run_numbers_ += length;
}

void RValue::for_each_number(const auto& visit) const {
  std::size_t next = 0;
  for (const Run& run : runs_) {
    while (next < run.position) visit(numbers_[next++]);
    for (std::size_t i = 0; i < run.length; ++i) visit(run.first + run.step * static_cast<double>(i));
  }
  while (next < numbers_.size()) visit(numbers_[next++]);
}

std::optional<std::vector<std::int64_t>> RValue::as_sizes() const {
  if (!fault.empty() || size() > max_nesting) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for_each_number([&](double number) {
    if (number >= 0 && number < 0x1p53 && number == std::floor(number))
      sizes.push_back(static_cast<std::int64_t>(number));
  });
  return sizes.size() == size() ? std::optional(sizes) : std::nullopt;
}

void RValue::read(std::string_view /*slots*/, const DataRequest& request) const {
  if (!fault.empty()) throw InputError(fault);
  const auto length = static_cast<std::int64_t>(size());
  const Shape found = shape ? Shape(*shape) : Shape(&length, length == 1 ? 0 : 1);
  if (!has_shape(found, size(), request)) {
    const bool lacks_dimensions = !shape && request.shape.size() > 1;
    request.refuse_shape(origin(), describe_shape(found) +
                                       (lacks_dimensions ? "; write structure(c(...), .Dim = c(...))" : ""));
  }
  std::size_t position = 0;
  for_each_number([&](double number) {
    std::size_t index = 0;
    std::size_t rest = position++;
    for (const std::int64_t size : request.shape) {
      const auto extent = static_cast<std::size_t>(size);
      index = index * extent + rest % extent;
      rest /= extent;
    }
    if (!request.store(index, number)) request.refuse_value(origin(), index, number);
  });
}

}  // namespace jrjc

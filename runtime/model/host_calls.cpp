#include "runtime/model/host_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "compiler/syntax/diagnostics.h"
#include "stdlib/native/host.h"
#include "support/host_boundary.h"

namespace jrjc {
namespace {

std::span<double> span_of(double* first, const native::Operand& operand) {
  return {first, first != nullptr ? static_cast<std::size_t>(operand.rows * operand.columns) : 0};
}

void require_integers(const HostFunction& function, std::span<const double> result,
                      const Location& location) {
  for (const double value : result) {
    if (value != std::trunc(value) || std::abs(value) > 0x1p53) {
      fail_at(location, fmt::format("'{}' is declared to return integers, but the host returned {}",
                                    function.name, value));
    }
  }
}

}  // namespace

bool HostCalls::handles(const abi::NativeCall& call) {
  return call.function == &native::host_value || call.function == &native::host_shape;
}

void HostCalls::read_arguments(const abi::NativeCall& call) {
  const std::span<const double> entries = span_of(call.operands[1].values, call.operands[1]);
  layout_.assign(entries.begin(), entries.end());
  arguments_.clear();
  std::span<const std::int64_t> rest = std::span(layout_).subspan(2);
  for (const native::Operand& operand : std::span(call.operands + 2, static_cast<std::size_t>(layout_[1]))) {
    const auto rank = static_cast<std::size_t>(rest.front());
    arguments_.push_back({span_of(operand.values, operand), rest.subspan(1, rank),
                          span_of(call.is_reverse != 0 ? operand.adjoints : nullptr, operand)});
    rest = rest.subspan(1 + rank);
  }
}

void HostCalls::write_shape(const HostFunction& function, std::span<double> sizes) {
  shape_.assign(sizes.size(), -1);
  call_back(function.shape, arguments_, shape_);
  // Past 2^53 a double would not convert back. The generated code refuses such a size.
  constexpr std::int64_t most = std::int64_t{1} << 53;
  std::ranges::transform(shape_, sizes.begin(), [&](std::int64_t size) {
    return static_cast<double>(std::clamp(size, -most, most));
  });
}

std::optional<std::string> HostCalls::run(const abi::NativeCall& call, const ModelOptions& options,
                                          const Location& location) {
  read_arguments(call);
  const ModelOptions::Host& host = options.host_functions.at(static_cast<std::size_t>(layout_[0]));
  const HostFunction& function = *host.function;
  const native::Operand& output = call.operands[0];
  const std::span<double> result = span_of(output.values, output);
  try {
    if (call.function == &native::host_shape) {
      write_shape(function, result);
    } else if (call.is_reverse == 0) {
      std::ranges::fill(result, std::nan(""));
      call_back(function.value, arguments_, result);
      if (host.returns_integers) require_integers(function, result, location);
    } else if (const std::span<const double> weights = span_of(output.adjoints, output);
               std::ranges::any_of(weights, [](double weight) { return weight != 0; })) {
      if (!function.pullback) {
        fail_at(location, fmt::format("the gradient passes through '{}', but the host gave it no 'pullback'; "
                                      "give one, or use a sampler that needs no gradient",
                                      function.name));
      }
      call_back(function.pullback, arguments_, result, weights);
    }
  } catch (const std::domain_error& rejection) {
    return rejection.what();
  }
  return std::nullopt;
}

}  // namespace jrjc

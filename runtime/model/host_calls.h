#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/codegen/abi.h"
#include "jrjc/function.h"
#include "runtime/model/compile_model.h"

namespace jrjc {

/// Makes one thread's calls of the host's functions, as stdlib/native/host.h describes them.
class HostCalls {
 public:
  [[nodiscard]] static bool handles(const abi::NativeCall& call);

  /// Returns the reason if the function rejects the point. Throws what else it throws, and InputError if it
  /// lacks a derivative that is needed or returns what its type cannot hold.
  std::optional<std::string> run(const abi::NativeCall& call, const ModelOptions& options,
                                 const Location& location);

 private:
  void read_arguments(const abi::NativeCall& call);
  void write_shape(const HostFunction& function, std::span<double> sizes);

  std::vector<std::int64_t> layout_, shape_;
  std::vector<HostArgument> arguments_;
};

}  // namespace jrjc

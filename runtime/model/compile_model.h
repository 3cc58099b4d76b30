#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/model.h"

namespace jrjc {

class CheckedProgram;
struct HostFunction;

struct ModelOptions {
  /// Which forms of the density get code of their own. With only `gradient`, `log_density` computes and drops
  /// the gradient. With only `value`, the gradient is that of `log_density_differences`.
  bool value = true;
  bool gradient = true;
  /// Whether `write_draw` and `select` (`draws`), `unconstrain` and `bounds` may be called.
  bool draws = true;
  bool unconstrain = false;
  bool bounds = false;
  /// Whether the density has the Jacobian of the parameters' constraints.
  bool jacobian = true;

  /// The `int` and `array[] int` data variables that `Evaluator::select` supplies.
  std::vector<std::string> member_variables;
  /// Seeds the `_rng` calls of transformed data.
  std::uint64_t seed = 0;
  /// Off, the IR is compiled as it was lowered. Results agree to rounding.
  bool optimize = true;
  /// Whether likelihoods are reduced to sufficient statistics where that is cheaper.
  bool collapse = true;
  /// Whether compiled code is kept on disk and reused.
  bool cache = true;

  /// Receives each line that the program prints, from any thread that evaluates it.
  std::function<void(std::string_view)> print;
  /// Once it is set, a running evaluation throws Interrupted. It must outlive the model.
  const std::atomic<bool>* interrupt = nullptr;

  /// Set by `compile_model`: for each of the program's functions, the host's definition or null.
  struct Host {
    std::shared_ptr<const HostFunction> function;
    bool returns_integers = false;
  };
  std::vector<Host> host_functions;
};

/// The names in the program's `data` block.
std::vector<std::string> data_names(const CheckedProgram& program);

/// Compiles `program` for the host CPU with the sizes of `data`, binds the data and runs transformed data.
/// `data` is not kept. Throws InputError for bad data. Safe to call from several threads.
std::shared_ptr<const Model> compile_model(const CheckedProgram& program, const DataSource& data,
                                           const ModelOptions& options);

enum class CodeForm : std::uint8_t { Ir, Llvm, Assembly };

/// The code that `compile_model` would run, as text.
std::string emit_model(const CheckedProgram& program, const DataSource& data, const ModelOptions& options,
                       CodeForm form);

}  // namespace jrjc

#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/ast.h"
#include "jrjc/function.h"

namespace jrjc {

/// A program that has passed every check that needs no data, with the library definitions that it calls.
class CheckedProgram {
 public:
  virtual ~CheckedProgram() = default;

  [[nodiscard]] virtual const ast::Program& tree() const = 0;
  /// The main file, then each included one.
  [[nodiscard]] virtual std::span<const std::shared_ptr<const SourceFile>> sources() const = 0;
  /// Located remarks that do not stop compilation.
  [[nodiscard]] virtual std::span<const std::string> warnings() const = 0;

  struct Resolution {
    ast::Callee callee;
    Type result;
  };
  /// The library function, `@internal` or not, that a call with these argument types would reach. Safe to
  /// call from several threads. Throws InternalError if there is none.
  [[nodiscard]] virtual Resolution library_function(std::string_view name,
                                                    std::span<const Type> arguments) const = 0;
};

/// Parses and checks. `#include` looks beside the including file, then in `include_paths`. Throws InputError
/// with every error found. `functions` define what is declared without a body. Safe to call from several
/// threads.
std::shared_ptr<const CheckedProgram> check_source(SourceFile source,
                                                   std::span<const std::filesystem::path> include_paths = {},
                                                   std::span<const HostFunction> functions = {});
std::shared_ptr<const CheckedProgram> check_file(const std::filesystem::path& path,
                                                 std::span<const std::filesystem::path> include_paths = {},
                                                 std::span<const HostFunction> functions = {});

/// The program with the functions, data and transformed data of `base`, no parameters, and the generated
/// quantities of `source`.
std::shared_ptr<const CheckedProgram> check_quantities(std::shared_ptr<const CheckedProgram> base,
                                                       SourceFile source);

}  // namespace jrjc

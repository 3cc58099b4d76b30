#pragma once

// Derived programs tell the runtime what they meet by calling a host function, `note`.

#include <memory>

#include "compiler/terms/trees.h"
#include "jrjc/function.h"

namespace jrjc::audit {

/// `real note(real tag, T values, real copies, real anchor)`, for each type that data can have.
class Notes {
 public:
  Notes(const std::shared_ptr<const CheckedProgram>& program, HostFunction note);

  /// Only `anchor` if `values` is a tuple, or an array deeper than any overload.
  [[nodiscard]] ast::Expression call(int tag, ast::Expression values, ast::Expression copies,
                                     ast::Expression anchor) const;
  /// The program of a tree that makes such calls.
  [[nodiscard]] std::shared_ptr<const CheckedProgram> finish(ast::Program tree,
                                                             const std::string& description) const;

 private:
  std::shared_ptr<const CheckedProgram> declarations_;
};

/// Whether a vectorised density of the library takes one element of the argument for each of its terms.
bool is_elementwise_argument(const ast::Call& density, std::size_t position);

}  // namespace jrjc::audit

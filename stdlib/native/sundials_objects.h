#pragma once

#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <memory>
#include <new>
#include <vector>

#include "stdlib/native/dense.h"

namespace jrjc::native {

/// Makes and owns a context of SUNDIALS and the objects that a solver is given. It must outlive that solver.
/// Throws std::bad_alloc if one cannot be made.
class SundialsObjects {
 public:
  SundialsObjects() {
    if (SUNContext_Create(nullptr, &context_) != 0) throw std::bad_alloc();
  }
  SundialsObjects(const SundialsObjects&) = delete;
  SundialsObjects& operator=(const SundialsObjects&) = delete;
  ~SundialsObjects() {
    while (!owned_.empty()) owned_.pop_back();
    SUNContext_Free(&context_);
  }

  [[nodiscard]] SUNContext context() const { return context_; }

  /// A vector over borrowed memory.
  N_Vector view(double* data, Index size) {
    return own(N_VMake_Serial(static_cast<sunindextype>(size), data, context_), N_VDestroy);
  }

  struct LinearSystem {
    SUNLinearSolver solver;
    SUNMatrix matrix;
  };

  /// For unknowns like `model`.
  LinearSystem dense_system(N_Vector model) {
    const sunindextype size = N_VGetLength(model);
    SUNMatrix matrix = own(SUNDenseMatrix(size, size, context_), SUNMatDestroy);
    return {own(SUNLinSol_Dense(model, matrix, context_), SUNLinSolFree), matrix};
  }

 private:
  template <class Pointer, class Free>
  Pointer own(Pointer object, Free free) {
    if (object == nullptr) throw std::bad_alloc();
    owned_.push_back(std::shared_ptr<void>(object, free));
    return object;
  }

  SUNContext context_ = nullptr;
  std::vector<std::shared_ptr<void>> owned_;
};

inline Dense elements_of(SUNMatrix matrix) {
  return column_major(SUNDenseMatrix_Data(matrix), SUNDenseMatrix_Rows(matrix),
                      SUNDenseMatrix_Columns(matrix));
}

}  // namespace jrjc::native

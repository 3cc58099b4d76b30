#pragma once

// Dense kernels on borrowed memory. They never allocate, and products use the widest vectors of the CPU that
// runs them, which Eigen fixes when it is compiled.

#include <cstdint>

#include "stdlib/native/natives.h"

namespace jrjc::native {

using Index = std::int64_t;

/// A matrix, a block of one or the transpose of either.
struct Dense {
  double* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride;

  double& operator()(Index i, Index j) const { return data[i * row_stride + j * column_stride]; }
  [[nodiscard]] Dense transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  [[nodiscard]] Dense block(Index i, Index j, Index height, Index width) const {
    return {data + i * row_stride + j * column_stride, height, width, row_stride, column_stride};
  }
  [[nodiscard]] Dense row_range(Index i, Index height) const { return block(i, 0, height, columns); }

  /// Calls `visit(i, j)` for each element.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i < rows; ++i) visit(i, j);
    }
  }
};

/// The blocks of a square matrix, cut at a multiple of the widest vector.
struct Quarters {
  explicit Quarters(const Dense& a)
      : first((a.rows / 2 + 7) / 8 * 8),
        second(a.rows - first),
        top(a.block(0, 0, first, first)),
        below(a.block(first, 0, second, first)),
        above(a.block(0, first, first, second)),
        bottom(a.block(first, first, second, second)) {}

  Index first, second;
  Dense top, below, above, bottom;
};

inline Dense column_major(double* data, Index rows, Index columns) { return {data, rows, columns, 1, rows}; }
inline Dense values(const Operand& x) { return column_major(x.values, x.rows, x.columns); }
inline Dense adjoints(const Operand& x) { return column_major(x.adjoints, x.rows, x.columns); }

void set_zero(const Dense& a);
void copy(const Dense& to, const Dense& from);
void add(const Dense& to, const Dense& from);
Dense zeros(Scratch& scratch, Index rows, Index columns);
Dense identity(Scratch& scratch, Index size);

/// c += scale * a * b. `c` overlaps neither factor.
void multiply_add(const Dense& c, double scale, const Dense& a, const Dense& b);
Dense product(Scratch& scratch, const Dense& a, const Dense& b);

enum class Triangle : std::uint8_t { Lower, Upper };
enum class Diagonal : std::uint8_t { Stored, Unit };

/// Replaces `b` by t \ b, reading only that triangle of `t`.
void solve_triangular(const Dense& t, Triangle triangle, const Dense& b,
                      Diagonal diagonal = Diagonal::Stored);

/// The same for one contiguous vector, and the lower triangle of contiguous columns or its transpose.
void solve_lower_vector(const Dense& l, bool is_transposed, double* x);

/// Replaces a square matrix, stored by columns, by the Cholesky factor of its lower triangle. Returns false
/// unless it is positive definite.
bool factor_cholesky(double* matrix, Index size);
/// Adds to `total` the adjoint of the lower triangle that was factored, and spoils `adjoint`, that of the
/// factor `l`.
void reverse_cholesky(const Dense& total, const Dense& l, const Dense& adjoint);

/// The eigenvalues of the lower triangle of `a`, in increasing order, and their vectors. `a` is contiguous,
/// and `largest` is a normal number that bounds its elements. Returns false if they do not converge.
bool decompose_symmetric(const Dense& vectors, double* roots, const Dense& a, double largest,
                         Scratch& scratch);

/// LU factors with partial pivoting, in n rows and n + 1 columns. The last holds the row exchanges.
struct LuFactors {
  Dense storage;

  [[nodiscard]] Dense square() const { return storage.block(0, 0, storage.rows, storage.rows); }
  [[nodiscard]] Index pivot(Index k) const { return static_cast<Index>(storage(k, storage.rows)); }

  /// Factors `square()` in place. A singular matrix leaves a zero on the diagonal.
  void factor() const;
  /// Replace `b` by a \ b, and by a' \ b.
  void solve(const Dense& b) const;
  void solve_transposed(const Dense& b) const;
};

}  // namespace jrjc::native

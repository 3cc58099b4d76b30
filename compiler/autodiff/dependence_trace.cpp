#include <array>
#include <functional>

#include "compiler/autodiff/forward_sweep.h"
#include "compiler/autodiff/second_order.h"

namespace jrjc::autodiff {
namespace {

using ir::Kind;
using ir::Op;
using ir::Value;

/// A tangent is the number of a set of coordinates.
class DependenceSweep final : public ForwardSweep {
 public:
  DependenceSweep(ir::Module& module, ir::Function& function)
      : ForwardSweep(module, function),
        unions(function.add({.op = Op::Parameter, .kind = Kind::RealBuffer})) {}

  Value unions;

 private:
  /// The set of the entry in a row and a column.
  using Entries = std::function<Value(Value row, Value column)>;

  Value join(ir::Builder& b, Value first, Value second) const {
    if (first == second || function_.is_constant(second)) return first;
    if (function_.is_constant(first)) return second;
    const Value set = b.add(b.load(unions), b.real(1));
    b.store(unions, set);
    const Value place = b.multiply(
        b.make(Op::Min, {b.convert(set, Kind::Int), b.convert(b.load(unions, b.integer(1)), Kind::Int)}),
        b.integer(2));
    b.store(unions, place, first);
    b.store(unions, b.add(place, b.integer(1)), second);
    return set;
  }

  Value derive(ir::Builder& b, Value value) override {
    Value set = b.real(0);
    for (const std::size_t position : inputs_of(value))
      set = join(b, set, tangent(function_[value].operands[position]));
    return set;
  }

  void accumulate(ir::Builder& b, Value sets, Value index, Value set) override {
    b.store(sets, index, join(b, b.load(sets, index), set));
  }

  static void for_each_entry(ir::Builder& b, const Matrix& shape,
                             const std::function<void(Value row, Value column, Value index)>& visit) {
    b.loop(shape.columns, [&](Value column) {
      b.loop(shape.rows, [&](Value row) { visit(row, column, b.add(b.multiply(column, shape.rows), row)); });
    });
  }

  /// A buffer of the union of each row, or of each column. `sets` may be `none`.
  Value margins(ir::Builder& b, const Matrix& shape, Value sets, bool of_rows) {
    const Value result = b.zeros(of_rows ? shape.rows : shape.columns);
    if (sets == ir::none) return result;
    for_each_entry(b, shape, [&](Value row, Value column, Value index) {
      accumulate(b, result, of_rows ? row : column, b.load(sets, index));
    });
    return result;
  }

  Value union_of(ir::Builder& b, std::span<const Matrix> matrices) {
    const Value all = b.cell(b.real(0));
    for (const Matrix& matrix : matrices) {
      for (const Value sets : {matrix.tangents, matrix.adjoint_tangents}) {
        if (sets == ir::none) continue;
        for_each_entry(b, matrix, [&](Value, Value, Value index) {
          accumulate(b, all, b.integer(0), b.load(sets, index));
        });
      }
    }
    return b.load(all);
  }

  void spread(ir::Builder& b, const Matrix& shape, Value sets, const Entries& entries) {
    if (sets == ir::none) return;
    for_each_entry(b, shape, [&](Value row, Value column, Value index) {
      accumulate(b, sets, index, entries(row, column));
    });
  }

  void spread_margins(ir::Builder& b, const Matrix& shape, Value sets, Value by_row, Value by_column) {
    spread(b, shape, sets,
           [&](Value row, Value column) { return join(b, b.load(by_row, row), b.load(by_column, column)); });
  }

  void trace_product(ir::Builder& b, bool is_reverse, const Matrix& result, const Matrix& left,
                     const Matrix& right) {
    const Value left_margins = margins(b, left, left.tangents, !is_reverse);
    const Value right_margins = margins(b, right, right.tangents, is_reverse);
    if (!is_reverse) return spread_margins(b, result, result.tangents, left_margins, right_margins);
    spread_margins(b, left, left.adjoint_tangents, margins(b, result, result.adjoint_tangents, true),
                   right_margins);
    spread_margins(b, right, right.adjoint_tangents, left_margins,
                   margins(b, result, result.adjoint_tangents, false));
  }

  /// The columns of a right-hand side are solved apart, which keeps correlated effects of groups sparse.
  void trace_solve(ir::Builder& b, bool is_reverse, std::span<const Matrix> operands) {
    const Matrix& solution = operands[0];
    const Matrix& right = operands[2];
    const Value factor = union_of(b, std::array{without_adjoints(operands[1])});
    const Value columns = margins(b, right, is_reverse ? solution.adjoint_tangents : right.tangents, false);
    if (is_reverse) {
      const Value all = union_of(b, operands);
      spread(b, operands[1], operands[1].adjoint_tangents, [&](Value, Value) { return all; });
    }
    spread(b, right, is_reverse ? right.adjoint_tangents : solution.tangents,
           [&](Value, Value column) { return join(b, factor, b.load(columns, column)); });
  }

  static Matrix without_adjoints(Matrix matrix) {
    matrix.adjoint_tangents = ir::none;
    return matrix;
  }

  bool derive_native(ir::Builder& b, Value call, std::span<const Matrix> operands) override {
    const ir::Native& native = module_.natives[ir::entry(function_[call])];
    const bool is_reverse = function_[call].op == Op::NativeAdjoint;
    if (native.name == "dense_multiply") {
      trace_product(b, is_reverse, operands[0], operands[1], operands[2]);
    } else if (native.name.starts_with("dense_solve_lower")) {
      trace_solve(b, is_reverse, operands);
    } else {
      const Value all = union_of(b, operands);
      for (const Matrix& matrix : is_reverse ? operands : operands.first(native.outputs))
        spread(b, matrix, is_reverse ? matrix.adjoint_tangents : matrix.tangents,
               [&](Value, Value) { return all; });
    }
    return true;
  }
};

}  // namespace

bool make_dependence_trace(ir::Module& module, ir::Function& function) {
  DependenceSweep sweep(module, function);
  if (!sweep.run()) return false;
  function.parameters.insert(function.parameters.begin(), sweep.unions);
  ++function.outputs;
  return true;
}

}  // namespace jrjc::autodiff

#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/syntax/ast.h"

namespace jrjc::lower {

using ir::Value;
/// Positions from 0, one for each dimension.
using Indices = std::span<const Value>;
using Shape = std::vector<Value>;

/// A value of the language during lowering. A container is a function of its indices, which emits code where
/// it is called, so that an expression over containers becomes one loop with no temporaries.
struct Operand {
  Type type;
  /// Array sizes, then the length of a vector or the rows and columns of a matrix.
  Shape shape;

  /// A scalar that has been read. An `int` may be a truth value.
  Value scalar = ir::none;
  /// If there is a buffer, `at` gives a position in it, and otherwise the element itself.
  Value buffer = ir::none;
  std::shared_ptr<const std::function<Value(Indices)>> at;
  /// The buffers on which the elements depend.
  std::vector<Value> reads;
  /// It is the whole buffer, with arrays by rows and matrices by columns.
  bool is_dense = false;
  /// No variable refers to its buffer.
  bool is_temporary = false;
  /// Each reading of an element computes it again.
  bool is_costly = false;

  /// Of a tuple. An array of tuples is a tuple of arrays. A complex value has the whole shape of its two
  /// parts.
  std::vector<Operand> slots;
  /// Of a string.
  std::string text;

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] bool is_tuple() const { return type.base == BaseType::Tuple; }
  [[nodiscard]] bool depends_on(Value other) const;
  /// Makes it depend on what `source` depends on.
  void inherit_reads(const Operand& source);
};

inline const Type int_type{.base = BaseType::Int};
inline const Type real_type{.base = BaseType::Real};

std::size_t rank_of(const Type& type);
ir::Kind kind_of(const Type& type);
/// The type of a tuple's slot, within the arrays around the tuple.
Type slot_type(const Type& tuple, std::size_t slot);
/// The type with `count` more array dimensions, or fewer.
Type with_arrays(Type type, int count);

Operand make_scalar(const ir::Builder& builder, Value value);
Operand make_tuple(Type type, std::vector<Operand> slots);
Operand make_computed(Type type, Shape shape, std::function<Value(Indices)> element);
Operand make_view(Type type, Shape shape, Value buffer, std::function<Value(Indices)> position);
Operand make_dense(ir::Builder& builder, Type type, Shape shape, Value buffer);
/// The elements of `source` that `map` picks, given indices into `shape`.
Operand reindex(const Operand& source, Type type, Shape shape, const std::function<Shape(Indices)>& map);
/// The part of a container at its first indices, which are in range. A scalar part is not read yet.
Operand part_of(const Operand& container, Indices leading);

Value element_count(ir::Builder& builder, Indices shape);
/// Where the element stands in a dense buffer.
Value dense_position(ir::Builder& builder, BaseType base, Indices shape, Indices indices);
/// One element, as an integer or a real by the operand's type.
Value element(ir::Builder& builder, const Operand& operand, Indices indices);
/// The operand, with each scalar that is still in memory read now.
Operand settle(ir::Builder& builder, Operand operand);
/// The same value in a wider type.
Operand promote(ir::Builder& builder, Operand operand, const Type& type);
/// A scalar, converted.
Value scalar_as(ir::Builder& builder, const Operand& operand, ir::Kind kind);

/// Loops over all indices in the order of a dense buffer.
void for_each_index(ir::Builder& builder, BaseType base, Indices shape,
                    const std::function<void(Indices)>& body);
/// Stores each element of `source` in `target`, which has the same shape and is not read by it.
void copy_elements(ir::Builder& builder, const Operand& target, const Operand& source);

}  // namespace jrjc::lower

#pragma once

#include "compiler/lower/context.h"

namespace jrjc::lower {

/// A declared type with its sizes evaluated. A tuple's slots include the arrays around the tuple.
struct Declared {
  const ast::SizedType* written = nullptr;
  /// `t.2` for a slot, and `z.real` and `z.imag` for the parts of a complex value.
  std::string name;
  Type type;
  Shape shape;
  std::vector<Declared> slots;

  [[nodiscard]] bool is_tuple() const { return type.base == BaseType::Tuple; }
  /// The sizes of its arrays, and the rest.
  [[nodiscard]] Indices array_shape() const {
    return Indices(shape).first(static_cast<std::size_t>(type.array_depth));
  }
  [[nodiscard]] Indices element_shape() const {
    return Indices(shape).subspan(static_cast<std::size_t>(type.array_depth));
  }
};

/// Evaluates and checks the sizes.
Declared evaluate_sizes(Context& context, const ast::SizedType& type, const std::string& name);

/// An operand of the declared shapes, with each part that is no plain tuple made by `leaf`.
Operand assemble(const Declared& declared, const std::function<Operand(const Declared&)>& leaf);

/// Calls `visit` on each part that is no tuple, with the matching part of `value`.
void for_each_leaf(const Declared& declared, const Operand& value,
                   const std::function<void(const Declared&, const Operand&)>& visit);

/// The same, where a complex value is one part, as the host gives it.
void for_each_input(const Declared& declared, const Operand& value,
                    const std::function<void(const Declared&, const Operand&)>& visit);

/// Sets reals to NaN and integers to the least of 32 bits, as Stan does before the first assignment.
void mark_unassigned(Context& context, const Operand& dense);

}  // namespace jrjc::lower

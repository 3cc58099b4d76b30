#pragma once

// Giving containers memory, and checking their shapes.

#include "compiler/lower/context.h"

namespace jrjc::lower {

/// Faults unless a container of this shape is within `ir::max_elements`.
void check_extent(Context& context, Indices shape, const Location& location);

/// Faults unless the shapes agree, with "`what` has size 3, but `other` has size 4". Within an empty array,
/// anything agrees.
void check_same_shape(Context& context, const Operand& found, const Operand& expected,
                      const Location& location, const std::string& what, const std::string& other);

/// An uninitialised temporary, not a plain tuple.
Operand allocate(Context& context, const Type& type, const Shape& shape);
/// An uninitialised temporary of the shapes of `model`, within arrays of sizes `outer`.
Operand allocate_like(Context& context, const Operand& model, const Shape& outer = {});

/// A dense copy that nothing else refers to. A temporary is its own.
Operand own_copy(Context& context, const Operand& operand);
/// The operand in a dense buffer, copied only if it is not in one.
Operand densify(Context& context, const Operand& operand);
/// The operand, stored if its elements are costly.
Operand store_if_costly(Context& context, Operand operand);

/// An array of `shape` whose elements, of type `element_type`, `produce` gives in order.
Operand collect(Context& context, const Type& element_type, const Shape& shape, const Location& location,
                const std::function<Operand(Indices)>& produce);

}  // namespace jrjc::lower

#pragma once

#include "compiler/lower/operand.h"

namespace jrjc::lower {

class Context;

/// Memory for a value whose shape is not known beforehand: the result of a branch or of a real call.
struct Slot {
  Type type;
  /// A cell, or the elements of a container.
  Value values = ir::none;
  /// A container's sizes.
  Value shape = ir::none;
  std::vector<Slot> slots;
};

/// A slot to be written once.
Slot make_slot(Context& context, const Type& type);
/// A slot made of new parameters of the function, in the order of `append_buffers`.
Slot make_parameter_slot(Context& context, const Type& type, bool is_written);
/// A slot that holds `operand`, for reading.
Slot lend(Context& context, const Operand& operand);

void reshape_slot(Context& context, const Slot& slot, const Shape& shape, bool resize);
void write_slot(Context& context, const Slot& slot, const Operand& operand);
Operand read_slot(Context& context, const Slot& slot);
void append_buffers(const Slot& slot, std::vector<Value>& buffers);

}  // namespace jrjc::lower

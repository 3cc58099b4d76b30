#include "compiler/lower/slot.h"

#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

/// `buffer(kind, size)` makes each buffer; a size of zero asks for a resizable one.
Slot build_slot(const Type& type, const std::function<Value(ir::Kind, std::size_t)>& buffer) {
  Slot slot{.type = type};
  for (std::size_t position = 0; position < type.slots.size(); ++position) {
    slot.slots.push_back(build_slot(slot_type(type, position), buffer));
  }
  if (type.base == BaseType::Tuple) return slot;
  slot.values = buffer(kind_of(type), type.is_scalar() ? 1 : 0);
  if (!type.is_scalar()) slot.shape = buffer(ir::Kind::Int, rank_of(type));
  return slot;
}

Value count(Context& context, std::size_t value) { return context.integer(static_cast<std::int64_t>(value)); }

}  // namespace

Slot make_slot(Context& context, const Type& type) {
  return build_slot(type, [&](ir::Kind kind, std::size_t size) {
    return size == 0 ? context.emit(ir::Op::AllocateResizable, ir::buffer_kind(kind), {})
                     : context.allocate(kind, count(context, size));
  });
}

Slot make_parameter_slot(Context& context, const Type& type, bool is_written) {
  return build_slot(type, [&](ir::Kind kind, std::size_t size) {
    return context.function.add_parameter(ir::buffer_kind(kind), is_written && size == 0);
  });
}

Slot lend(Context& context, const Operand& operand) {
  Slot slot{.type = operand.type};
  for (const Operand& inner : operand.slots) slot.slots.push_back(lend(context, inner));
  if (operand.is_tuple()) return slot;
  slot.values = densify(context, operand).buffer;
  if (operand.rank() > 0) {
    slot.shape = context.allocate(ir::Kind::Int, count(context, operand.rank()));
    reshape_slot(context, slot, operand.shape, false);
  }
  return slot;
}

void reshape_slot(Context& context, const Slot& slot, const Shape& shape, bool resize) {
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    context.store(slot.shape, count(context, dimension), shape[dimension]);
  }
  if (!resize) return;
  context.emit(ir::Op::Resize, ir::Kind::Void, {slot.values, element_count(context, shape)},
               static_cast<std::int64_t>(context.memory_message()));
}

void write_slot(Context& context, const Slot& slot, const Operand& operand) {
  for (std::size_t position = 0; position < slot.slots.size(); ++position) {
    write_slot(context, slot.slots[position], operand.slots[position]);
  }
  if (operand.is_tuple()) return;
  reshape_slot(context, slot, operand.shape, operand.rank() > 0);
  copy_elements(context, make_dense(context, slot.type, operand.shape, slot.values), operand);
}

Operand read_slot(Context& context, const Slot& slot) {
  if (slot.type.base == BaseType::Tuple) {
    std::vector<Operand> slots;
    slots.reserve(slot.slots.size());
    for (const Slot& inner : slot.slots) slots.push_back(read_slot(context, inner));
    return make_tuple(slot.type, std::move(slots));
  }
  Shape shape(rank_of(slot.type));
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    shape[dimension] = context.load(slot.shape, count(context, dimension));
  }
  return settle(context, make_dense(context, slot.type, shape, slot.values));
}

void append_buffers(const Slot& slot, std::vector<Value>& buffers) {
  for (const Slot& inner : slot.slots) append_buffers(inner, buffers);
  if (slot.values != ir::none) buffers.push_back(slot.values);
  if (slot.shape != ir::none) buffers.push_back(slot.shape);
}

}  // namespace jrjc::lower

#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

void append_shape(std::vector<MessagePart>& parts, const Shape& shape) {
  const char* separator = " has size ";
  for (const Value size : shape) parts.insert(parts.end(), {std::exchange(separator, " x "), size});
}

Shape joined(Shape outer, const Shape& inner) {
  outer.insert(outer.end(), inner.begin(), inner.end());
  return outer;
}

}  // namespace

void check_extent(Context& context, Indices shape, const Location& location) {
  // Clamping each step keeps the product from wrapping.
  const Value beyond = context.integer(ir::max_elements + 1);
  Value count = context.integer(1);
  Value fits = context.boolean(true);
  for (const Value size : shape) {
    fits = context.both(fits, context.make(ir::Op::InRange, {size, beyond}));
    count = context.make(ir::Op::Min, {context.multiply(count, size), beyond});
  }
  std::vector<MessagePart> parts = {"the container"};
  append_shape(parts, {shape.begin(), shape.end()});
  parts.emplace_back(", but no size may be negative, and the limit is " + std::to_string(ir::max_elements) +
                     " elements");
  context.check(context.both(fits, context.less(count, beyond)), Role::Fault, location, parts);
}

void check_same_shape(Context& context, const Operand& found, const Operand& expected,
                      const Location& location, const std::string& what, const std::string& other) {
  if (is_plain_tuple(found.type)) {
    for (std::size_t slot = 0; slot < found.slots.size(); ++slot) {
      check_same_shape(context, found.slots[slot], expected.slots[slot], location, what, other);
    }
    return;
  }
  Value same = context.boolean(true);
  for (std::size_t dimension = found.rank(); dimension-- > 0;) {
    if (dimension < static_cast<std::size_t>(found.type.array_depth)) {
      same = context.either(same, context.equal(found.shape[dimension], context.integer(0)));
    }
    same = context.both(same, context.equal(found.shape[dimension], expected.shape[dimension]));
  }
  if (context.function.as_integer(same) == 1) return;
  std::vector<MessagePart> parts = {what};
  append_shape(parts, found.shape);
  parts.emplace_back(", but " + other);
  append_shape(parts, expected.shape);
  context.check(same, Role::Fault, location, parts);
}

Operand allocate(Context& context, const Type& type, const Shape& shape) {
  if (type.is_complex)
    return make_tuple(type,
                      {allocate(context, real_part(type), shape), allocate(context, real_part(type), shape)});
  const Value buffer = context.allocate(kind_of(type), element_count(context, shape),
                                        shape.empty() ? 0 : context.memory_message());
  Operand operand = make_dense(context, type, shape, buffer);
  operand.is_temporary = true;
  return operand;
}

Operand allocate_like(Context& context, const Operand& model, const Shape& outer) {
  const Type type = with_arrays(model.type, static_cast<int>(outer.size()));
  if (model.is_tuple()) {
    std::vector<Operand> slots;
    slots.reserve(model.slots.size());
    for (const Operand& slot : model.slots) slots.push_back(allocate_like(context, slot, outer));
    return make_tuple(type, std::move(slots));
  }
  const Shape shape = joined(outer, model.shape);
  if (!outer.empty()) check_extent(context, shape, context.statement);
  return allocate(context, type, shape);
}

Operand own_copy(Context& context, const Operand& operand) {
  if (operand.is_temporary) return operand;
  Operand copy = allocate_like(context, operand);
  copy_elements(context, copy, operand);
  return copy;
}

Operand densify(Context& context, const Operand& operand) {
  return operand.is_dense ? operand : own_copy(context, operand);
}

Operand store_if_costly(Context& context, Operand operand) {
  for (Operand& slot : operand.slots) slot = store_if_costly(context, std::move(slot));
  return operand.is_costly ? own_copy(context, operand) : operand;
}

Operand collect(Context& context, const Type& element_type, const Shape& shape, const Location& location,
                const std::function<Operand(Indices)>& produce) {
  const Type type = with_arrays(element_type, static_cast<int>(shape.size()));
  if (element_type.is_scalar()) {
    Operand result = allocate(context, type, shape);
    for_each_index(context, type.base, shape, [&](Indices indices) {
      copy_elements(context, part_of(result, indices), produce(indices));
    });
    return result;
  }
  // The first element tells the shape of them all.
  const Slot slot = make_slot(context, type);
  reshape_slot(context, slot, joined(shape, Shape(rank_of(element_type), context.integer(0))), false);
  for_each_index(context, BaseType::Real, shape, [&](Indices indices) {
    const Operand item = produce(indices);
    context.branch(context.equal(dense_position(context, BaseType::Real, shape, indices), context.integer(0)),
                   [&] {
                     check_extent(context, joined(shape, item.shape), location);
                     reshape_slot(context, slot, joined(shape, item.shape), true);
                   });
    const Operand target = part_of(read_slot(context, slot), indices);
    check_same_shape(context, item, target, location, "an element", "the first");
    copy_elements(context, target, item);
  });
  return read_slot(context, slot);
}

}  // namespace jrjc::lower

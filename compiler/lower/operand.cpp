#include "compiler/lower/operand.h"

#include <algorithm>
#include <numeric>

namespace jrjc::lower {
namespace {

/// The dimensions from the slowest in memory to the fastest.
std::vector<std::size_t> storage_order(BaseType base, std::size_t rank) {
  std::vector<std::size_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (base == BaseType::Matrix) std::swap(order[rank - 2], order[rank - 1]);
  return order;
}

Type type_of_part(Type type, std::size_t indices) {
  if (type.is_complex) return complex_of(type_of_part(real_part(type), indices));
  for (; indices > 0; --indices) {
    if (type.array_depth > 0) {
      --type.array_depth;
    } else {
      type.base = type.base == BaseType::Matrix ? BaseType::RowVector : BaseType::Real;
    }
  }
  return type;
}

}  // namespace

bool Operand::depends_on(Value other) const {
  return std::ranges::find(reads, other) != reads.end() ||
         std::ranges::any_of(slots, [&](const Operand& slot) { return slot.depends_on(other); });
}

void Operand::inherit_reads(const Operand& source) {
  for (const Value read : source.reads) {
    if (!depends_on(read)) reads.push_back(read);
  }
  for (const Operand& slot : source.slots) inherit_reads(slot);
}

std::size_t rank_of(const Type& type) { return static_cast<std::size_t>(rank(type)); }

ir::Kind kind_of(const Type& type) { return type.base == BaseType::Int ? ir::Kind::Int : ir::Kind::Real; }

Type slot_type(const Type& tuple, std::size_t slot) {
  return with_arrays(tuple.slots[slot], tuple.array_depth);
}

Type with_arrays(Type type, int count) {
  type.array_depth += count;
  return type;
}

Operand make_scalar(const ir::Builder& builder, Value value) {
  return {.type = builder.kind_of(value) == ir::Kind::Real ? real_type : int_type, .scalar = value};
}

Operand make_tuple(Type type, std::vector<Operand> slots) {
  Shape shape(slots[0].shape.begin(), slots[0].shape.begin() + rank(type));
  return {.type = std::move(type), .shape = std::move(shape), .slots = std::move(slots)};
}

Operand make_computed(Type type, Shape shape, std::function<Value(Indices)> element) {
  return {.type = std::move(type),
          .shape = std::move(shape),
          .at = std::make_shared<const std::function<Value(Indices)>>(std::move(element))};
}

Operand make_view(Type type, Shape shape, Value buffer, std::function<Value(Indices)> position) {
  Operand view = make_computed(std::move(type), std::move(shape), std::move(position));
  view.buffer = buffer;
  view.reads = {buffer};
  return view;
}

Operand make_dense(ir::Builder& builder, Type type, Shape shape, Value buffer) {
  auto position = [&builder, base = type.base, shape](Indices indices) {
    return dense_position(builder, base, shape, indices);
  };
  Operand dense = make_view(std::move(type), std::move(shape), buffer, std::move(position));
  dense.is_dense = true;
  return dense;
}

Operand reindex(const Operand& source, Type type, Shape shape, const std::function<Shape(Indices)>& map) {
  if (source.is_tuple()) {
    const auto inner = static_cast<std::ptrdiff_t>(source.rank());
    std::vector<Operand> slots;
    for (const Operand& slot : source.slots) {
      Shape slot_shape = shape;
      slot_shape.insert(slot_shape.end(), slot.shape.begin() + inner, slot.shape.end());
      slots.push_back(reindex(
          slot, slot_type(type, slots.size()), slot_shape, [map, rank = shape.size()](Indices indices) {
            Shape mapped = map(indices.first(rank));
            mapped.insert(mapped.end(), indices.begin() + static_cast<std::ptrdiff_t>(rank), indices.end());
            return mapped;
          }));
    }
    return make_tuple(std::move(type), std::move(slots));
  }
  Operand result = make_computed(std::move(type), std::move(shape),
                                 [at = source.at, scalar = source.scalar, map](Indices indices) {
                                   return scalar != ir::none ? scalar : (*at)(map(indices));
                                 });
  result.buffer = source.buffer;
  result.reads = source.reads;
  result.is_costly = source.is_costly;
  return result;
}

Operand part_of(const Operand& container, Indices leading) {
  if (leading.empty()) return container;
  const Indices rest = Indices(container.shape).subspan(leading.size());
  return reindex(container, type_of_part(container.type, leading.size()), {rest.begin(), rest.end()},
                 [prefix = Shape(leading.begin(), leading.end())](Indices indices) {
                   Shape all = prefix;
                   all.insert(all.end(), indices.begin(), indices.end());
                   return all;
                 });
}

Value element_count(ir::Builder& builder, Indices shape) {
  Value count = builder.integer(1);
  for (const Value size : shape) count = builder.multiply(count, size);
  return count;
}

Value dense_position(ir::Builder& builder, BaseType base, Indices shape, Indices indices) {
  Value position = builder.integer(0);
  for (const std::size_t dimension : storage_order(base, shape.size())) {
    position = builder.add(builder.multiply(position, shape[dimension]), indices[dimension]);
  }
  return position;
}

Value element(ir::Builder& builder, const Operand& operand, Indices indices) {
  Value value = operand.scalar != ir::none ? operand.scalar : (*operand.at)(indices);
  if (operand.buffer != ir::none) value = builder.load(operand.buffer, value);
  return builder.convert(value, kind_of(operand.type));
}

Operand settle(ir::Builder& builder, Operand operand) {
  if (operand.type.is_scalar() && operand.scalar == ir::none)
    return make_scalar(builder, element(builder, operand, {}));
  for (Operand& slot : operand.slots) slot = settle(builder, std::move(slot));
  return operand;
}

Operand promote(ir::Builder& builder, Operand operand, const Type& type) {
  if (operand.type == type) return operand;
  if (type.is_complex && !operand.is_tuple()) {
    const Type part = real_part(type);
    const Operand zero =
        make_computed(part, operand.shape, [&builder](Indices /*indices*/) { return builder.real(0); });
    return make_tuple(type, {promote(builder, std::move(operand), part), settle(builder, zero)});
  }
  if (type.is_scalar()) return make_scalar(builder, scalar_as(builder, operand, kind_of(type)));
  for (std::size_t slot = 0; slot < operand.slots.size(); ++slot) {
    operand.slots[slot] = promote(builder, std::move(operand.slots[slot]), slot_type(type, slot));
  }
  // `element` converts what it reads, so only the claim to be a buffer of this type has to go.
  if (kind_of(operand.type) != kind_of(type)) operand.is_dense = operand.is_temporary = false;
  operand.type = type;
  return operand;
}

Value scalar_as(ir::Builder& builder, const Operand& operand, ir::Kind kind) {
  return builder.convert(operand.scalar != ir::none ? operand.scalar : element(builder, operand, {}), kind);
}

void for_each_index(ir::Builder& builder, BaseType base, Indices shape,
                    const std::function<void(Indices)>& body) {
  const std::vector<std::size_t> order = storage_order(base, shape.size());
  Shape indices(shape.size());
  const std::function<void(std::size_t)> nest = [&](std::size_t depth) {
    if (depth == order.size()) return body(indices);
    builder.loop(shape[order[depth]], [&](Value index) {
      indices[order[depth]] = index;
      nest(depth + 1);
    });
  };
  nest(0);
}

void copy_elements(ir::Builder& builder, const Operand& target, const Operand& source) {
  if (target.is_tuple()) {
    for (std::size_t slot = 0; slot < target.slots.size(); ++slot)
      copy_elements(builder, target.slots[slot], source.slots[slot]);
    return;
  }
  for_each_index(builder, target.type.base, target.shape, [&](Indices indices) {
    const Value value = builder.convert(element(builder, source, indices), kind_of(target.type));
    builder.store(target.buffer, (*target.at)(indices), value);
  });
}

}  // namespace jrjc::lower

#include "compiler/lower/declared.h"

#include <cmath>

#include "compiler/lower/expressions.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

Declared evaluate_within(Context& context, const ast::SizedType& type, const std::string& name, Shape shape) {
  const auto add_size = [&](const ast::Expression& written) {
    const Value size = lower_scalar(context, written, ir::Kind::Int);
    context.check(context.less_equal(context.integer(0), size), Role::Fault, written.location,
                  {"a size of " + name + " is ", size, ", but must not be negative"});
    // A constant that failed its check would still shape the code that follows.
    shape.push_back(context.function.is_constant(size) ? context.at_least_zero(size) : size);
  };
  for (const ast::Expression& size : type.array_sizes) add_size(size);
  Declared declared{.written = &type, .name = name, .type = ast::unsized(type)};
  declared.type.array_depth = static_cast<int>(shape.size());
  if (type.is_complex) {
    declared.slots.assign(2, evaluate_within(context, type.slots[0], name, shape));
    declared.slots[0].name += ".real";
    declared.slots[1].name += ".imag";
    declared.shape = declared.slots[0].shape;
    return declared;
  }
  for (const ast::SizedType& slot : type.slots) {
    declared.slots.push_back(
        evaluate_within(context, slot, name + "." + std::to_string(declared.slots.size() + 1), shape));
  }
  for (const ast::Expression& size : type.sizes) add_size(size);
  if (shape.size() < rank_of(declared.type)) shape.push_back(shape.back());
  if (!declared.is_tuple()) check_extent(context, shape, type.location);
  declared.shape = std::move(shape);
  return declared;
}

}  // namespace

Declared evaluate_sizes(Context& context, const ast::SizedType& type, const std::string& name) {
  return evaluate_within(context, type, name, {});
}

Operand assemble(const Declared& declared, const std::function<Operand(const Declared&)>& leaf) {
  if (!is_plain_tuple(declared.type)) return leaf(declared);
  std::vector<Operand> slots;
  slots.reserve(declared.slots.size());
  for (const Declared& slot : declared.slots) slots.push_back(assemble(slot, leaf));
  return make_tuple(declared.type, std::move(slots));
}

void for_each_leaf(const Declared& declared, const Operand& value,
                   const std::function<void(const Declared&, const Operand&)>& visit) {
  for (std::size_t slot = 0; slot < declared.slots.size(); ++slot)
    for_each_leaf(declared.slots[slot], value.slots[slot], visit);
  if (!declared.is_tuple()) visit(declared, value);
}

void for_each_input(const Declared& declared, const Operand& value,
                    const std::function<void(const Declared&, const Operand&)>& visit) {
  if (!is_plain_tuple(declared.type)) return visit(declared, value);
  for (std::size_t slot = 0; slot < declared.slots.size(); ++slot)
    for_each_input(declared.slots[slot], value.slots[slot], visit);
}

void mark_unassigned(Context& context, const Operand& dense) {
  for (const Operand& slot : dense.slots) mark_unassigned(context, slot);
  if (dense.is_tuple()) return;
  context.fill(dense.buffer, dense.type.base == BaseType::Int
                                 ? context.integer(std::numeric_limits<std::int32_t>::min())
                                 : context.real(std::nan("")));
}

}  // namespace jrjc::lower

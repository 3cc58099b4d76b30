#include <cmath>

#include "compiler/lower/calls.h"
#include "compiler/lower/storage.h"
#include "jrjc/error.h"

namespace jrjc::lower {
namespace {

using ir::Op;

std::optional<Op> real_operation(std::string_view name) {
  for (auto op = Op::Abs; op <= Op::Log1p; op = static_cast<Op>(static_cast<int>(op) + 1)) {
    if (ir::name_of(op) == name) return op;
  }
  return std::nullopt;
}

/// A sine's derivative comes from the same reduction of the angle, so it is computed with it, not afterwards.
Value real_function(Context& context, Op op, Value x) {
  const auto apply = [&](Op function) { return context.make(function, {x}, context.rounding()); };
  if (!ir::is_circular(op) || context.function.is_constant(x)) return apply(op);
  return context.make(Op::WithPartials,
                      {apply(op), x, op == Op::Sin ? apply(Op::Cos) : context.negate(apply(Op::Sin))});
}

/// `rows`, `cols`, `size` or `num_elements`.
Value measure(Context& context, std::string_view name, const Operand& x) {
  if (name == "rows") return x.type.base == BaseType::RowVector ? context.integer(1) : x.shape[0];
  if (name == "cols") return x.type.base == BaseType::Vector ? context.integer(1) : x.shape.back();
  if (name == "size" && x.type.array_depth > 0) return x.shape[0];
  if (!is_plain_tuple(x.type) || name == "size") return element_count(context, x.shape);
  Value count = context.integer(0);
  for (const Operand& slot : x.slots) count = context.add(count, measure(context, name, slot));
  return count;
}

Operand dimensions(Context& context, const Operand& x, const Type& result) {
  Shape sizes = x.shape;
  // Stan counts a vector as a matrix of one column.
  const BaseType base = real_part(x.type).base;
  if (base == BaseType::Vector) sizes.push_back(context.integer(1));
  if (base == BaseType::RowVector) sizes.insert(sizes.end() - 1, context.integer(1));
  Operand array = allocate(context, result, {context.integer(static_cast<std::int64_t>(sizes.size()))});
  std::int64_t position = 0;
  for (const Value size : sizes) context.store(array.buffer, context.integer(position++), size);
  return array;
}

Operand transpose(const Operand& x, const Type& result) {
  if (x.type.base == BaseType::Matrix) {
    return reindex(x, result, {x.shape[1], x.shape[0]},
                   [](Indices indices) { return Shape{indices[1], indices[0]}; });
  }
  Operand turned = x;
  turned.type = result;
  return turned;
}

Operand repeat(Context& context, const Operand& x, const Shape& counts, const Type& result,
               const Location& location) {
  if (x.is_tuple()) {
    std::vector<Operand> slots;
    slots.reserve(x.slots.size());
    for (const Operand& slot : x.slots)
      slots.push_back(repeat(context, slot, counts, slot_type(result, slots.size()), location));
    return make_tuple(result, std::move(slots));
  }
  Shape shape = counts;
  shape.insert(shape.end(), x.shape.begin(), x.shape.end());
  check_extent(context, shape, location);
  return reindex(x, result, shape, [outer = static_cast<std::ptrdiff_t>(counts.size())](Indices indices) {
    return Shape(indices.begin() + outer, indices.end());
  });
}

Operand append(Context& context, const Operand& x, const Operand& y, const Type& result,
               const Location& location) {
  if (x.is_tuple()) {
    std::vector<Operand> slots;
    slots.reserve(x.slots.size());
    for (std::size_t slot = 0; slot < x.slots.size(); ++slot) {
      slots.push_back(append(context, x.slots[slot], y.slots[slot], slot_type(result, slot), location));
    }
    return make_tuple(result, std::move(slots));
  }
  const Value first_is_empty = context.equal(x.shape[0], context.integer(0));
  Shape shape = {context.add(x.shape[0], y.shape[0])};
  for (std::size_t axis = 1; axis < x.rank(); ++axis)
    shape.push_back(context.select(first_is_empty, y.shape[axis], x.shape[axis]));
  check_extent(context, shape, location);
  Operand joined = allocate(context, result, shape);
  Value start = context.integer(0);
  for (const Operand* part : {&x, &y}) {
    shape[0] = part->shape[0];
    const Operand target = reindex(joined, result, shape, [&context, start](Indices indices) {
      Shape shifted(indices.begin(), indices.end());
      shifted[0] = context.add(shifted[0], start);
      return shifted;
    });
    check_same_shape(context, *part, target, location, "the second array", "one that matches the first");
    copy_elements(context, target, *part);
    start = part->shape[0];
  }
  return joined;
}

Operand flatten(Context& context, const Operand& x, const Type& result) {
  Operand flat = allocate(context, result, {element_count(context, x.shape)});
  Type by_rows = result;
  by_rows.array_depth = static_cast<int>(x.rank());
  copy_elements(context, make_dense(context, by_rows, x.shape, flat.buffer), x);
  return flat;
}

}  // namespace

Operand call_intrinsic(Context& context, const std::string& name, const Arguments& arguments,
                       const CallInfo& call) {
  const auto scalar = [&](Value value) { return make_scalar(context, value); };
  if (name == "positive_infinity") return scalar(context.real(HUGE_VAL));
  if (name == "negative_infinity") return scalar(context.real(-HUGE_VAL));
  if (name == "not_a_number") return scalar(context.real(std::nan("")));

  const Operand& x = arguments.at(0);
  if (const auto op = real_operation(name))
    return scalar(real_function(context, *op, scalar_as(context, x, ir::Kind::Real)));
  if (name == "varies")
    return scalar(context.make(Op::Varies, ir::Kind::Int, {scalar_as(context, x, ir::Kind::Real)}));
  if (name == "is_constant")
    return scalar(
        context.integer(context.function.is_constant(scalar_as(context, x, ir::Kind::Real)) ? 1 : 0));
  if (name == "truncate_to_int") return scalar(scalar_as(context, x, ir::Kind::Int));
  if (name == "rows" || name == "cols" || name == "size" || name == "num_elements")
    return scalar(measure(context, name, x));
  if (name == "to_complex") return make_tuple(call.result, arguments);
  if (name == "dims") return dimensions(context, x, call.result);
  if (name == "transpose") return transpose(x, call.result);
  if (name == "flatten") return flatten(context, x, call.result);
  if (name == "append_array") return append(context, x, arguments.at(1), call.result, call.location);
  if (name == "rep_array") {
    Shape counts;
    for (const Operand& count : std::span(arguments).subspan(1))
      counts.push_back(scalar_as(context, count, ir::Kind::Int));
    return repeat(context, x, counts, call.result, call.location);
  }
  throw InternalError("the library declares an unknown intrinsic, " + name);
}

}  // namespace jrjc::lower

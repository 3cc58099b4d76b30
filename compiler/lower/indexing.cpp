#include "compiler/lower/expressions.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

/// What one subscript takes from its dimension.
struct Selection {
  /// The size of the result along it, or `none` if the dimension is dropped.
  Value size = ir::none;
  /// The first position, unless `positions` lists them.
  Value start = ir::none;
  std::optional<Operand> positions;
};

/// One dimension of a container, as range checks need it. It is copied into views, which check late.
struct Dimension {
  Value size;
  std::string description;
  Location location;
  std::optional<Site> site;

  /// Turns the user's index into a position, faulting unless it is in range or `unused` holds.
  Value position(Context& context, Value index, Value unused) const {
    const Value position = context.subtract(index, context.integer(1));
    Frame frame{.site = site};
    context.in_frame(frame, [&] {
      context.check(context.either(context.make(ir::Op::InRange, {position, size}), unused), Role::Fault,
                    location,
                    {"index ", index, " is out of range for " + description + ", which has size ", size});
    });
    return position;
  }
};

Selection select(Context& context, const ast::Subscript& subscript, const Dimension& dimension,
                 const Operand& base) {
  const Value never = context.boolean(false);
  if (subscript.is_range) {
    if (!subscript.lower && !subscript.upper) return {.size = dimension.size, .start = context.integer(0)};
    const Value first =
        subscript.lower ? lower_scalar(context, *subscript.lower, ir::Kind::Int) : context.integer(1);
    const Value last =
        subscript.upper ? lower_scalar(context, *subscript.upper, ir::Kind::Int) : dimension.size;
    const Value length =
        context.at_least_zero(context.add(context.subtract(last, first), context.integer(1)));
    const Value is_empty = context.equal(length, context.integer(0));
    const Value start = dimension.position(context, first, is_empty);
    dimension.position(context, last, is_empty);
    return {.size = length, .start = start};
  }
  Operand index = lower(context, *subscript.lower);
  if (index.rank() == 0)
    return {.start = dimension.position(context, scalar_as(context, index, ir::Kind::Int), never)};
  // In `a[a] = ...` the positions must not change while they are used.
  index = index.depends_on(base.buffer) ? own_copy(context, index) : store_if_costly(context, index);
  return {.size = index.shape[0], .positions = index};
}

}  // namespace

Operand lower_indexed(Context& context, const ast::Indexed& node, const ast::Expression& expression) {
  Operand base = lower_place(context, *node.base);
  // Within the library, a computed argument gets here only if each element is read once.
  if (!std::holds_alternative<ast::Name>(node.base->node)) base = store_if_costly(context, std::move(base));

  std::vector<Dimension> dimensions;
  std::vector<Selection> selections;
  Shape shape;
  for (std::size_t axis = 0; axis < base.rank(); ++axis) {
    std::string description = context.frame->site ? "an argument" : describe(*node.base);
    if (base.rank() > 1) description = "dimension " + std::to_string(axis + 1) + " of " + description;
    dimensions.push_back(
        {base.shape[axis], std::move(description), expression.location, context.frame->site});
    selections.push_back(axis < node.subscripts.size()
                             ? select(context, node.subscripts[axis], dimensions.back(), base)
                             : Selection{.size = base.shape[axis], .start = context.integer(0)});
    if (selections.back().size != ir::none) shape.push_back(selections.back().size);
  }
  if (shape.size() > 1) check_extent(context, shape, expression.location);

  Operand result = reindex(base, expression.type, shape, [&context, dimensions, selections](Indices indices) {
    Shape positions;
    for (const Selection& selection : selections) {
      if (selection.size == ir::none) {
        positions.push_back(selection.start);
        continue;
      }
      const Indices own = indices.first(1);
      indices = indices.subspan(1);
      positions.push_back(selection.positions ? dimensions[positions.size()].position(
                                                    context, element(context, *selection.positions, own),
                                                    context.boolean(false))
                                              : context.add(selection.start, own[0]));
    }
    return positions;
  });
  const std::function<void(Operand&)> note_positions = [&](Operand& part) {
    for (Operand& slot : part.slots) note_positions(slot);
    for (const Selection& selection : selections) {
      if (selection.positions) part.inherit_reads(*selection.positions);
    }
  };
  note_positions(result);
  return result;
}

}  // namespace jrjc::lower

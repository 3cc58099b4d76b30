#include "compiler/lower/constraints.h"

#include "compiler/lower/calls.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

using ast::Constraint;

bool is_elementwise(Constraint constraint) { return constraint <= Constraint::Affine; }

/// The stem of the library's functions for the constraint.
std::string transform_name(const ast::SizedType& type) {
  switch (type.constraint) {
    case Constraint::None: return "";
    case Constraint::Bounds:
      return !type.upper ? "lower_bound" : !type.lower ? "upper_bound" : "lower_upper_bound";
    case Constraint::Affine: return "offset_multiplier";
    case Constraint::Ordered: return "ordered";
    case Constraint::PositiveOrdered: return "positive_ordered";
    case Constraint::Simplex: return "simplex";
    case Constraint::UnitVector: return "unit_vector";
    case Constraint::SumToZero: return "sum_to_zero";
    case Constraint::CholeskyFactorCorr: return "cholesky_factor_corr";
    case Constraint::CholeskyFactorCov: return "cholesky_factor_cov";
    case Constraint::CorrMatrix: return "corr_matrix";
    case Constraint::CovMatrix: return "cov_matrix";
    case Constraint::ColumnStochastic: return "stochastic_column";
    case Constraint::RowStochastic: return "stochastic_row";
  }
  return "";
}

/// The sizes that a transform from a vector to a matrix takes as arguments.
Shape size_arguments(const Declared& declared) {
  const Constraint constraint = declared.written->constraint;
  if (constraint < Constraint::CholeskyFactorCorr || constraint > Constraint::CovMatrix) return {};
  const Indices sizes = declared.element_shape();
  return constraint == Constraint::CholeskyFactorCov ? Shape{sizes[0], sizes[1]} : Shape{sizes[0]};
}

/// The shape of the coordinates of one vector or matrix.
Shape free_shape(Context& c, const Declared& declared) {
  Shape sizes(declared.element_shape().begin(), declared.element_shape().end());
  const auto one_fewer = [&](Value size) { return c.at_least_zero(c.subtract(size, c.integer(1))); };
  const auto below_diagonal = [&](Value size) {
    return c.make(ir::Op::Quotient, {c.multiply(size, one_fewer(size)), c.integer(2)});
  };
  switch (declared.written->constraint) {
    case Constraint::Simplex:
    case Constraint::SumToZero:
      for (Value& size : sizes) size = one_fewer(size);
      return sizes;
    case Constraint::ColumnStochastic: return {one_fewer(sizes[0]), sizes[1]};
    case Constraint::RowStochastic: return {sizes[0], one_fewer(sizes[1])};
    case Constraint::CholeskyFactorCorr:
    case Constraint::CorrMatrix: return {below_diagonal(sizes[0])};
    case Constraint::CholeskyFactorCov:
    case Constraint::CovMatrix: return {c.subtract(c.multiply(sizes[0], sizes[1]), below_diagonal(sizes[1]))};
    default: return sizes;
  }
}

/// The coordinates of one element of the arrays of sizes `declared.shape[0..outer)`.
Value count_within(Context& context, const Declared& declared, std::size_t outer) {
  if (declared.type.is_complex)
    return context.multiply(context.integer(2), count_within(context, declared.slots[0], outer));
  Value each =
      declared.is_tuple() ? context.integer(0) : element_count(context, free_shape(context, declared));
  for (const Declared& slot : declared.slots)
    each = context.add(each, count_within(context, slot, declared.shape.size()));
  return context.multiply(element_count(context, declared.array_shape().subspan(outer)), each);
}

/// `start` gives where the coordinates begin for each element of the `outer` arrays around enclosing tuples.
Operand view_coordinates(Context& c, const Declared& declared, Value point, std::size_t outer,
                         const std::function<Value(Indices)>& start, const std::function<void(Value)>& note) {
  if (declared.type.is_complex) {
    // The two parts of each element are next to each other.
    const auto part = [&](std::int64_t offset) {
      const Type type = real_part(declared.type);
      return make_view(
          type, declared.shape, point,
          [&c, start, outer, shape = declared.shape, note, offset, base = type.base](Indices indices) {
            const Value element =
                dense_position(c, base, Indices(shape).subspan(outer), indices.subspan(outer));
            const Value position = c.add(start(indices.first(outer)),
                                         c.add(c.multiply(element, c.integer(2)), c.integer(offset)));
            if (note) note(position);
            return position;
          });
    };
    return make_tuple(declared.type, {part(0), part(1)});
  }
  Shape shape(declared.array_shape().begin(), declared.array_shape().end());
  if (declared.is_tuple()) {
    const Shape own(shape.begin() + static_cast<std::ptrdiff_t>(outer), shape.end());
    const Value stride = count_within(c, declared, shape.size());
    Value offset = c.integer(0);
    std::vector<Operand> slots;
    for (const Declared& slot : declared.slots) {
      const auto slot_start = [&c, start, outer, own, stride, offset](Indices indices) {
        const Value element = dense_position(c, BaseType::Real, own, indices.subspan(outer));
        return c.add(c.add(start(indices.first(outer)), c.multiply(element, stride)), offset);
      };
      slots.push_back(view_coordinates(c, slot, point, shape.size(), slot_start, note));
      offset = c.add(offset, count_within(c, slot, shape.size()));
    }
    return make_tuple(declared.type, std::move(slots));
  }
  const Shape free = free_shape(c, declared);
  shape.insert(shape.end(), free.begin(), free.end());
  Type type = declared.type;
  if (shape.size() < rank_of(type)) type.base = BaseType::Vector;
  return make_view(type, shape, point, [&c, start, outer, shape, note, base = type.base](Indices indices) {
    const Value position =
        c.add(start(indices.first(outer)),
              dense_position(c, base, Indices(shape).subspan(outer), indices.subspan(outer)));
    if (note) note(position);
    return position;
  });
}

/// A bound, offset or multiplier: a scalar, or a container that matches the variable's last dimensions.
class Limit {
 public:
  Limit(Context& context, const ast::Expression& written, const Declared& declared)
      : value_(store_if_costly(context, lower(context, written))) {
    const Operand expected{.shape = Shape(declared.shape.end() - static_cast<std::ptrdiff_t>(value_.rank()),
                                          declared.shape.end())};
    check_same_shape(context, value_, expected, written.location, "the constraint", declared.name);
  }
  explicit Limit(Operand value) : value_(std::move(value)) {}

  Value at(Context& context, Indices indices) const {
    return element(context, value_, indices.last(value_.rank()));
  }

 private:
  Operand value_;
};

/// What an elementwise transform takes after its value.
std::vector<Limit> limits_of(Context& context, const Declared& declared) {
  const ast::SizedType& type = *declared.written;
  std::vector<Limit> limits;
  const auto add = [&](const ast::Box<ast::Expression>& written, std::optional<double> otherwise) {
    if (written) limits.emplace_back(context, *written, declared);
    if (!written && otherwise) limits.emplace_back(make_scalar(context, context.real(*otherwise)));
  };
  if (type.constraint == Constraint::Affine) {
    add(type.offset, 0.0);
    add(type.multiplier, 1.0);
  } else {
    add(type.lower, std::nullopt);
    add(type.upper, std::nullopt);
  }
  return limits;
}

/// `name[2,3]`
std::vector<MessagePart> element_name(Context& context, const std::string& name, Indices indices) {
  std::vector<MessagePart> parts = {name};
  const char* separator = "[";
  for (const Value index : indices)
    parts.insert(parts.end(), {std::exchange(separator, ","), context.add(index, context.integer(1))});
  if (!indices.empty()) parts.emplace_back("]");
  return parts;
}

void validate_bounds(Context& context, const Declared& declared, const Operand& value) {
  const std::vector<Limit> limits = limits_of(context, declared);
  for_each_index(context, value.type.base, value.shape, [&](Indices indices) {
    const Value found = element(context, value, indices);
    bool is_lower = static_cast<bool>(declared.written->lower);
    for (const Limit& limit : limits) {
      const Value bound = context.convert(limit.at(context, indices), context.kind_of(found));
      std::vector<MessagePart> parts = element_name(context, declared.name, indices);
      parts.insert(parts.end(),
                   {" is ", found, is_lower ? ", but must be at least " : ", but must be at most ", bound});
      context.check(is_lower ? context.less_equal(bound, found) : context.less_equal(found, bound),
                    Role::Reject, declared.written->location, parts);
      is_lower = false;
    }
  });
}

/// Applies the constraint's function with the given suffix to each scalar, vector or matrix of `source`.
void transform(Context& context, const Declared& declared, const std::string& suffix, const Shape& sizes,
               const Operand& source, const Operand& target) {
  const std::string name = transform_name(*declared.written) + suffix;
  const Location& location = declared.written->location;
  const bool by_element = is_elementwise(declared.written->constraint);
  const std::vector<Limit> limits = by_element ? limits_of(context, declared) : std::vector<Limit>();
  const auto each = [&](Indices indices) {
    Arguments arguments = {settle(context, part_of(source, indices))};
    for (const Limit& limit : limits) arguments.push_back(make_scalar(context, limit.at(context, indices)));
    for (const Value size : sizes) arguments.push_back(make_scalar(context, size));
    const Operand result = apply_library(context, name, std::move(arguments), location, declared.name);
    const Operand part = part_of(target, indices);
    check_same_shape(context, result, part, location, "the transform's result", declared.name);
    copy_elements(context, part, result);
  };
  for_each_index(context, by_element ? declared.type.base : BaseType::Real,
                 by_element ? declared.shape : declared.array_shape(), each);
}

}  // namespace

void validate(Context& context, const Declared& declared, const Operand& value) {
  for_each_leaf(declared, value, [&](const Declared& leaf, const Operand& part) {
    if (leaf.written->constraint == Constraint::Bounds) validate_bounds(context, leaf, part);
    if (is_elementwise(leaf.written->constraint)) return;
    for_each_index(context, BaseType::Real, leaf.array_shape(), [&](Indices indices) {
      const Operand name{.type = {.base = BaseType::String}, .text = leaf.name};
      Frame frame{.site = Site{.location = leaf.written->location,
                               .element = indices.size() == 1 ? indices[0] : ir::none}};
      context.in_frame(frame, [&] {
        apply_library(context, "validate_" + transform_name(*leaf.written), {name, part_of(part, indices)},
                      leaf.written->location, "");
      });
    });
  });
}

void check_parameter_sizes(Context& context, const Declared& declared) {
  for (const Declared& slot : declared.slots) check_parameter_sizes(context, slot);
  const Indices sizes = declared.element_shape();
  const Location& location = declared.written->location;
  const auto require_some = [&](Value size) {
    context.check(context.less(context.integer(0), size), Role::Fault, location,
                  {declared.name + " has size ", size, ", but its type needs at least one element"});
  };
  switch (declared.written->constraint) {
    case Constraint::Simplex:
    case Constraint::UnitVector:
    case Constraint::ColumnStochastic: return require_some(sizes[0]);
    case Constraint::RowStochastic: return require_some(sizes[1]);
    case Constraint::SumToZero: require_some(sizes.front()); return require_some(sizes.back());
    case Constraint::CholeskyFactorCov:
      return context.check(context.less_equal(sizes[1], sizes[0]), Role::Fault, location,
                           {declared.name + " has ", sizes[0], " rows and ", sizes[1],
                            " columns, but must not have more columns than rows"});
    default: return;
  }
}

Value coordinate_count(Context& context, const Declared& declared) {
  return count_within(context, declared, 0);
}

Operand coordinates_of(Context& context, const Declared& declared, Value point, Value start,
                       const std::function<void(Value)>& note) {
  return view_coordinates(context, declared, point, 0, [start](Indices /*indices*/) { return start; }, note);
}

Operand constrain(Context& context, const Declared& declared, const Operand& coordinates) {
  if (declared.is_tuple()) {
    std::vector<Operand> slots;
    slots.reserve(declared.slots.size());
    for (const Declared& slot : declared.slots)
      slots.push_back(constrain(context, slot, coordinates.slots[slots.size()]));
    return make_tuple(declared.type, std::move(slots));
  }
  if (declared.written->constraint == Constraint::None) return settle(context, coordinates);
  const Operand value = allocate(context, declared.type, declared.shape);
  transform(context, declared, "_jacobian", size_arguments(declared), coordinates, value);
  return settle(context, value);
}

void unconstrain(Context& context, const Declared& declared, const Operand& value,
                 const Operand& coordinates) {
  for (std::size_t part = 0; part < declared.slots.size(); ++part)
    unconstrain(context, declared.slots[part], value.slots[part], coordinates.slots[part]);
  if (declared.type.is_complex) return;
  validate(context, declared, value);
  if (declared.written->constraint == Constraint::None) {
    copy_elements(context, coordinates, value);
  } else {
    transform(context, declared, "_unconstrain", {}, value, coordinates);
  }
  for_each_index(context, coordinates.type.base, coordinates.shape, [&](Indices indices) {
    const Value magnitude = context.make(ir::Op::Abs, {element(context, coordinates, indices)});
    context.check(context.less(magnitude, context.real(std::numeric_limits<double>::infinity())),
                  Role::Reject, declared.written->location,
                  {"the value of " + declared.name + " must be finite and strictly within its constraint"});
  });
}

void store_bound(Context& context, const ast::Box<ast::Expression>& bound, const Declared& declared,
                 const Operand& target) {
  if (!bound) return;
  const Limit limit(context, *bound, declared);
  copy_elements(context, target, make_computed(declared.type, declared.shape, [&](Indices indices) {
                  return limit.at(context, indices);
                }));
}

}  // namespace jrjc::lower

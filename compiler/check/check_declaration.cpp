#include <algorithm>
#include <utility>

#include "compiler/check/context.h"

namespace jrjc::check {
namespace {

bool contains_int(const Type& type) {
  return type.base == BaseType::Int || std::ranges::any_of(type.slots, contains_int);
}

/// A bound, an offset or a multiplier is a scalar or has the variable's own type.
void check_constraint(Context& context, ast::Box<ast::Expression>& value, const Type& type,
                      std::string_view what) {
  if (!value) return;
  check_expression(context, *value);
  if (!is_valid(*value) || value->type == type) return;
  if (type == Type{BaseType::Int}) {
    context.diagnostics.error(value->location, "{} of an int must be int, but is {}", what,
                              to_string(value->type));
  } else if (!value->type.is_scalar()) {
    context.diagnostics.error(value->location, "{} must be a scalar{}, but is {}", what,
                              type.is_scalar() ? "" : " or " + to_string(type), to_string(value->type));
  }
}

}  // namespace

void check_sized_type(Context& context, ast::SizedType& type, bool is_global) {
  context.in_global_size = is_global;
  for (ast::Expression& size : type.array_sizes) check_expression(context, size, {BaseType::Int}, "a size");
  for (ast::Expression& size : type.sizes) check_expression(context, size, {BaseType::Int}, "a size");
  context.in_global_size = false;
  if (type.is_complex) {
    check_sized_type(context, type.slots[0], is_global);
    type.slots[1] = type.slots[0];
    return;
  }
  for (ast::SizedType& slot : type.slots) check_sized_type(context, slot, is_global);

  const Type own = ast::unsized(type);
  check_constraint(context, type.lower, own, "the lower bound");
  check_constraint(context, type.upper, own, "the upper bound");
  check_constraint(context, type.offset, own, "the offset");
  check_constraint(context, type.multiplier, own, "the multiplier");
}

void check_declaration(Context& context, ast::Declaration& declaration, const Location& location,
                       bool is_global) {
  check_sized_type(context, declaration.type, is_global);
  const Type type = ast::unsized(declaration.type);
  if (is_global && contains_int(type)) {
    if (context.block == Block::Parameters) {
      context.diagnostics.error(declaration.type.location,
                                "a parameter cannot be an integer; sum over its values, "
                                "or compare a model for each of them");
    } else if (context.block == Block::TransformedParameters) {
      context.diagnostics.error(declaration.type.location,
                                "a transformed parameter cannot be an integer; declare "
                                "it within '{{ }}' or in 'generated quantities'");
    }
  }
  declare(context, declaration.name,
          {type, is_global ? Variable::Role::Global : Variable::Role::Local, context.block, false, location});
  if (!declaration.initial) return;
  context.initializing = declaration.name;
  check_expression(context, *declaration.initial, type, fmt::format("the value of '{}'", declaration.name));
  context.initializing = {};
}

}  // namespace jrjc::check

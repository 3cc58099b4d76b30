// The embedded Laplace functions. Their operands are in stdlib/native/laplace.cpp.

#include "compiler/check/laplace_names.h"
#include "compiler/check/names.h"
#include "compiler/lower/callbacks.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

const Type vector_type{.base = BaseType::Vector};
const Type matrix_type{.base = BaseType::Matrix};

std::vector<Forwarded> lower_slots(Context& context, const ast::Expression& tuple) {
  if (const auto* literal = std::get_if<ast::TupleLiteral>(&tuple.node))
    return lower_forwarded(context, literal->elements);
  std::vector<Forwarded> slots;
  for (Operand& slot : lower(context, tuple).slots) slots.push_back({std::move(slot), tuple.is_data});
  return slots;
}

const ast::Function& library_likelihood(const Context& context, std::string_view family,
                                        std::span<const Forwarded> forwarded) {
  std::vector<Type> types = {vector_type};
  for (const Forwarded& argument : forwarded) types.push_back(argument.value.type);
  return *context.unit.program.library_function("latent_" + std::string(family), types).callee.function;
}

}  // namespace

Operand call_laplace(Context& context, const ast::Call& call, const CallInfo& info) {
  // The checker may have moved the variate of the user's likelihood to the front, and added its suffix.
  const bool has_variate = !check::parse_laplace_name(call.name);
  const check::LaplaceName name =
      check::parse_laplace_name(has_variate ? check::stem(call.name) : call.name).value();
  const auto written = std::span(call.arguments).subspan(has_variate ? 1 : 0);
  const auto rest = written.subspan(name.likelihood_arguments());
  const auto library = [&](std::string_view function, Arguments arguments) {
    return apply_library(context, function, std::move(arguments), info.location, info.name);
  };

  std::vector<Forwarded> forwarded =
      name.family.empty() ? lower_slots(context, written[1])
                          : lower_forwarded(context, written.first(name.likelihood_arguments()));
  for (Forwarded& slot : forwarded) {
    if (slot.value.type.base == BaseType::String)
      slot = lower_forwarded(context, {call.arguments.data(), 1}).front();
  }
  const Value block = lower_scalar(context, rest[0], ir::Kind::Int);
  Arguments kernel_arguments;
  for (Forwarded& slot : lower_slots(context, rest[2])) kernel_arguments.push_back(std::move(slot.value));
  const Operand covariance =
      densify(context, invoke(context, named_function(rest[1]), std::move(kernel_arguments), info));
  const Value size = covariance.shape[0];
  const Operand options = name.has_options
                              ? lower(context, rest[3])
                              : library("generate_laplace_options", {make_scalar(context, size)});
  library("check_latent_covariance", {covariance, options.slots[0]});
  context.check(
      context.both(context.less(context.integer(0), block),
                   context.equal(context.make(ir::Op::Remainder, {size, block}), context.integer(0))),
      Role::Fault, rest[0].location,
      {"hessian_block_size is ", block, ", but must be positive and divide the number of latent variables, ",
       size});

  const ast::Function& likelihood =
      name.family.empty() ? named_function(written[0]) : library_likelihood(context, name.family, forwarded);
  const Callback callback =
      make_callback(context, likelihood, Leading::StateBeforeArguments, size, forwarded, info);
  const Operand value = allocate(context, real_type, {});
  const Operand mode = allocate(context, vector_type, {size});
  const Operand shrinkage = allocate(context, matrix_type, {size, size});
  check_extent(context, Shape{block, size}, info.location);
  const Shape controls = {scalar_as(context, options.slots[1], ir::Kind::Real),
                          scalar_as(context, options.slots[2], ir::Kind::Real)};
  call_with_callback(context, "laplace_by_differences", callback, 5,
                     {value, mode, allocate(context, vector_type, {size}), shrinkage,
                      allocate(context, matrix_type, {block, size}), covariance, options.slots[0],
                      callback.arguments, callback.constants, make_controls(context, controls)},
                     info);
  return name.draws ? library("latent_gaussian_rng", {mode, covariance, shrinkage}) : settle(context, value);
}

}  // namespace jrjc::lower

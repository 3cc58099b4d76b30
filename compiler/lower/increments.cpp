// `target +=`, `jacobian +=` and `~`.

#include <algorithm>

#include "compiler/lower/calls.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/statements.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

class Truncation {
 public:
  Truncation(Context& context, const ast::Tilde& tilde, CallInfo call)
      : c_(context), tilde_(tilde), call_(std::move(call)) {
    if (tilde.lower) lower_ = lower(context, *tilde.lower);
    if (tilde.upper) upper_ = lower(context, *tilde.upper);
  }

  void check_support(const Operand& variate) {
    for_each_index(c_, variate.type.base, variate.shape, [&](Indices indices) {
      const Value value = element(c_, variate, indices);
      const Value real = c_.convert(value, ir::Kind::Real);
      const auto check = [&](const Operand& bound, bool is_lower) {
        const Value limit = scalar_as(c_, bound, ir::Kind::Real);
        c_.check(
            c_.invert(is_lower ? c_.less(real, limit) : c_.less(limit, real)), Role::Reject, call_.location,
            {"the variate is ", value,
             is_lower ? ", below the truncation point " : ", above the truncation point ", bound.scalar});
      };
      if (lower_) check(*lower_, true);
      if (upper_) check(*upper_, false);
    });
  }

  /// Divides each term by the mass that its distribution has between the bounds.
  void normalize(Arguments arguments) {
    const ast::Function& cumulative =
        *(tilde_.lcdf.function != nullptr ? tilde_.lcdf : tilde_.lccdf).function;
    const bool is_discrete = cumulative.parameters[0].type.base == BaseType::Int;
    if (lower_ && is_discrete)
      lower_ = make_scalar(c_, c_.subtract(scalar_as(c_, *lower_, ir::Kind::Int), c_.integer(1)));

    const bool takes_containers = std::ranges::any_of(
        cumulative.parameters, [](const auto& parameter) { return !parameter.type.is_scalar(); });
    // As in Stan, a function of containers adds up its own tails, but an interval's mass is found for each
    // element.
    const bool by_element = !takes_containers || (lower_ && upper_ && arguments[0].rank() > 0);
    const Value length = by_element ? broadcast_length(c_, cumulative, arguments, call_) : ir::none;
    if (length == ir::none) return c_.add_target(c_.negate(log_mass(arguments)));
    c_.loop(length, [&](Value position) {
      c_.add_target(c_.negate(log_mass(arguments_at(c_, cumulative, arguments, position))));
    });
  }

 private:
  Value log_mass(Arguments arguments) {
    const auto at = [&](const ast::Callee& callee, const std::optional<Operand>& bound) {
      arguments[0] = bound.value_or(Operand{});
      return invoke(c_, *callee.function, arguments, call_);
    };
    Operand mass;
    if (!upper_) {
      mass = at(tilde_.lccdf, lower_);
    } else if (!lower_) {
      mass = at(tilde_.lcdf, upper_);
    } else if (tilde_.lccdf.function == nullptr ||
               tilde_.lccdf.function->origin == ast::Function::Origin::User) {
      mass = apply_library(c_, "log_diff_exp", {at(tilde_.lcdf, upper_), at(tilde_.lcdf, lower_)},
                           call_.location, call_.name);
    } else {
      mass = apply_library(c_, "log_interval_mass",
                           {at(tilde_.lcdf, lower_), at(tilde_.lcdf, upper_), at(tilde_.lccdf, lower_),
                            at(tilde_.lccdf, upper_)},
                           call_.location, call_.name);
    }
    const Value value = scalar_as(c_, mass, ir::Kind::Real);
    c_.check(c_.less(c_.real(-std::numeric_limits<double>::infinity()), value), Role::Reject, call_.location,
             {"the distribution has no mass between the truncation points"});
    return value;
  }

  Context& c_;
  const ast::Tilde& tilde_;
  CallInfo call_;
  std::optional<Operand> lower_, upper_;
};

}  // namespace

void lower_increment(Context& context, const ast::Increment& increment) {
  const Operand terms = lower(context, increment.value);
  for_each_index(context, terms.type.base, terms.shape, [&](Indices indices) {
    context.add_target(context.convert(element(context, terms, indices), ir::Kind::Real));
  });
}

void lower_tilde(Context& context, const ast::Tilde& tilde) {
  if (!tilde.lower && !tilde.upper)
    return context.add_target(lower_scalar(context, tilde.density, ir::Kind::Real));
  const auto& density = std::get<ast::Call>(tilde.density.node);
  const CallInfo call{tilde.density.location, density.name, real_type};
  Arguments arguments;
  arguments.reserve(density.arguments.size());
  for (const ast::Expression& argument : density.arguments)
    arguments.push_back(store_if_costly(context, lower(context, argument)));
  context.add_target(scalar_as(context, apply(context, density.callee, arguments, call), ir::Kind::Real));
  Truncation truncation(context, tilde, call);
  truncation.check_support(arguments[0]);
  truncation.normalize(std::move(arguments));
}

}  // namespace jrjc::lower

#pragma once

#include "compiler/lower/declared.h"

namespace jrjc::lower {

/// Rejects unless `value` obeys the declared constraints.
void validate(Context& context, const Declared& declared, const Operand& value);

/// Faults on sizes that a parameter of this type cannot have.
void check_parameter_sizes(Context& context, const Declared& declared);

/// How many unconstrained coordinates a parameter has.
Value coordinate_count(Context& context, const Declared& declared);

/// The coordinates of a parameter, which begin at `start` in `point`, in the shapes that its transforms take.
/// `note` sees each position that is used.
Operand coordinates_of(Context& context, const Declared& declared, Value point, Value start,
                       const std::function<void(Value)>& note = {});

/// The parameter's value. The log Jacobian is added to the target.
Operand constrain(Context& context, const Declared& declared, const Operand& coordinates);

/// Stores in `coordinates` those of `value`, which is no plain tuple.
void unconstrain(Context& context, const Declared& declared, const Operand& value,
                 const Operand& coordinates);

/// Stores the declared bound, if there is one, at each of the coordinates of a parameter that is no tuple.
void store_bound(Context& context, const ast::Box<ast::Expression>& bound, const Declared& declared,
                 const Operand& target);

}  // namespace jrjc::lower

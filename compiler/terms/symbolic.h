#pragma once

// What can be read off an expression without the data.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/ast.h"

namespace jrjc {

/// A variable that changes as the model runs is written `name#n` after its nth assignment, so that equal text
/// means an equal value. This is the name alone.
std::string_view variable_of(const ast::Name& name);
/// Source text with no such marks.
std::string without_versions(std::string_view text);

/// The call, if it is one of a library function.
const ast::Call* library_call(const ast::Expression& expression);
/// Whether it is a call of `size` or its like, whose value does not depend on its argument's elements.
bool is_size_call(const ast::Expression& expression);
/// Whether a function's name ends in `_lcdf` or `_lccdf`.
bool is_cumulative(std::string_view name);

/// Whether it is a call of `mean`, `sd`, `max` or their like, by which programs scale their data and priors.
bool is_statistic(const ast::Expression& expression);

/// A logarithm of the probability that a distribution gives to an interval.
struct Interval {
  /// Of one of the distribution's functions.
  const ast::Expression* call = nullptr;
  const ast::Expression* lower = nullptr;
  const ast::Expression* upper = nullptr;
};
std::optional<Interval> as_interval(const ast::Expression& value);

/// The value of arithmetic on literals and named constants.
std::optional<double> constant_value(const ast::Expression& expression);
/// Text that is equal only for equal values, and is the same for `0` and `0.0`.
std::string canonical(const ast::Expression& expression);
/// The same for a distribution with its arguments, given a call of any of its functions.
std::string canonical_distribution(const ast::Call& call);

/// The size of each dimension of a declared type, arrays first.
std::vector<const ast::Expression*> dimensions(const ast::SizedType& type);
/// Of a type with bounds: those and its sizes.
std::vector<const ast::Expression*> limits_of(const ast::SizedType& type);

}  // namespace jrjc

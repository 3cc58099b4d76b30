#pragma once

#include <limits>
#include <map>
#include <string_view>

#include "compiler/terms/dependencies.h"

namespace jrjc::audit {

struct Range {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

/// Bounds that hold for every element of an expression, wherever the density is positive.
class Ranges {
 public:
  explicit Ranges(const Dependencies& dependencies) : dependencies_(dependencies) {}

  /// Takes in that a parameter's prior is zero outside `range`.
  void narrow(std::string_view parameter, const Range& range);

  [[nodiscard]] Range of(const ast::Expression& expression) const;
  /// Whether `a` provably does not exceed `b`.
  [[nodiscard]] bool is_ordered(const ast::Expression& a, const ast::Expression& b) const;
  /// Whether no value of the parameters is ruled out by an argument's need to be what the letter of
  /// `Distribution::arguments` says. Data that break it would rule out all values, which is reported
  /// elsewhere.
  [[nodiscard]] bool is_always_valid(const ast::Expression& argument, char letter) const;

 private:
  [[nodiscard]] Range of_variable(std::string_view name) const;
  [[nodiscard]] Range of_computed(std::string_view name) const;
  [[nodiscard]] Range of_call(const ast::Call& call) const;
  [[nodiscard]] bool has_fixed_sign(const ast::Expression& expression) const;

  const Dependencies& dependencies_;
  std::map<std::string_view, Range> narrowed_;
  /// Of the variables that are computed, as far as they have been asked for.
  mutable std::map<std::string, Range, std::less<>> computed_;
};

}  // namespace jrjc::audit

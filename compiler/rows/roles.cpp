#include "compiler/rows/roles.h"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

/// Later columns are keys.
constexpr std::size_t most_columns = 256;
using Columns = std::bitset<most_columns>;

/// The lowest and highest degree among the terms of a polynomial in some of the columns.
struct Degree {
  int low = 0;
  int high = 0;
  Columns columns;
  /// Whether the constant term depends on the keys. Each term of degree one, or two, whose coefficient does
  /// has one of these columns in it.
  bool is_keyed = false;
  Columns keyed_linear, keyed_quadratic;

  bool operator==(const Degree&) const = default;
};
constexpr int too_high = 3;

Degree of_sum(const Degree& a, const Degree& b) {
  return {std::min(a.low, b.low),   std::max(a.high, b.high),        a.columns | b.columns,
          a.is_keyed || b.is_keyed, a.keyed_linear | b.keyed_linear, a.keyed_quadratic | b.keyed_quadratic};
}

/// The same terms, with coefficients that depend on the keys if `choice` does.
Degree chosen_by(const Degree& choice, Degree degree) {
  if (!choice.is_keyed) return degree;
  degree.is_keyed = true;
  degree.keyed_linear = degree.columns;
  if (degree.high > 1) degree.keyed_quadratic = degree.columns;
  return degree;
}

/// The formula as a polynomial in the `free` columns.
class DegreeAnalysis {
 public:
  /// The other columns are keys, or `fixed`: weights and strata.
  DegreeAnalysis(const ir::Function& function, const Rows& rows, const Columns& free,
                 const Columns& fixed = {})
      : function_(function), is_sum_(rows.sums.begin(), rows.sums.end()) {
    for (std::size_t column = 0; column < rows.columns.size(); ++column) {
      const bool is_listed = column < most_columns;
      degrees_[rows.columns[column].source] = is_listed && free[column]
                                                  ? Degree{1, 1, Columns().set(column)}
                                                  : Degree{.is_keyed = !is_listed || !fixed[column]};
      sources_.insert(rows.columns[column].source);
    }
    while (std::exchange(changed_, false)) visit(rows.formula, {});
    for (const Value sum : rows.sums) sums.push_back(of(sum));
  }

  /// The columns in which it is no polynomial.
  Columns forbidden;
  /// Those that are multiplied by a free column.
  Columns multiplied;
  std::vector<Degree> sums;

  [[nodiscard]] Role role_of_free(std::size_t column) const {
    const auto is_keyed = [&](const Degree& sum) { return sum.keyed_quadratic[column]; };
    return !multiplied[column]                   ? Role::Linear
           : std::ranges::any_of(sums, is_keyed) ? Role::Quadratic
                                                 : Role::Pooled;
  }

 private:
  [[nodiscard]] Degree of(Value value) const {
    const auto found = degrees_.find(value);
    return found != degrees_.end() ? found->second : Degree();
  }

  void forbid(Value value) { forbidden |= of(value).columns; }

  void hold(Value buffer, const Degree& contents) {
    changed_ |= contents != of(buffer);
    degrees_[buffer] = contents;
  }

  Degree of_product(const Degree& a, const Degree& b) {
    if (a.high > 0 && b.high > 0) multiplied |= a.columns | b.columns;
    Degree product = of_sum(chosen_by(b, a), chosen_by(a, b));
    product.low = std::min(a.low + b.low, too_high);
    product.high = std::min(a.high + b.high, too_high);
    if (a.high > 0 && b.high > 0) product.keyed_quadratic |= a.keyed_linear | b.keyed_linear;
    return product;
  }

  /// `control` is keyed if the keys decide whether, or how often, the block runs.
  void visit(const ir::Block& block, const Degree& control) {
    for (const Value value : block) {
      const Instruction& instruction = function_[value];
      if (!sources_.contains(value)) visit(value, control);
      for (const ir::Block& inner : instruction.blocks)
        visit(inner, {.is_keyed = control.is_keyed || of(instruction.operands[0]).is_keyed});
    }
  }

  void visit(Value value, const Degree& control) {
    const Instruction& instruction = function_[value];
    const std::vector<Value>& operands = instruction.operands;
    switch (instruction.op) {
      case Op::Add:
      case Op::Subtract: degrees_[value] = of_sum(of(operands[0]), of(operands[1])); return;
      case Op::Multiply: degrees_[value] = of_product(of(operands[0]), of(operands[1])); return;
      case Op::Negate: degrees_[value] = of(operands[0]); return;
      case Op::Divide:
      case Op::Load:
        forbid(operands[1]);
        degrees_[value] = chosen_by(of(operands[1]), of(operands[0]));
        return;
      // A comparison has forbidden what the condition depends on.
      case Op::Select:
        degrees_[value] = chosen_by(of(operands[0]), of_sum(of(operands[1]), of(operands[2])));
        return;
      case Op::WithPartials:
        degrees_[value] = of(operands[0]);
        for (std::size_t input = 1; input < operands.size(); input += 2)
          degrees_[value] = of_sum(of(value), of_product(of(operands[input]), of(operands[input + 1])));
        return;
      case Op::AddTarget: degrees_[value] = chosen_by(control, of(operands[0])); return;
      case Op::Store:
      case Op::Accumulate: {
        forbid(operands[1]);
        const Degree choice = of_sum(control, of(operands[1]));
        if (is_sum_.contains(value)) {
          degrees_[value] = chosen_by(choice, of(operands[2]));
        } else if (instruction.op == Op::Accumulate) {
          hold(operands[0], of_sum(of(operands[0]), chosen_by(choice, of(operands[2]))));
        } else {
          hold(operands[0], chosen_by(choice, of_sum(of(operands[0]), of(operands[2]))));
        }
        return;
      }
      case Op::Fill: return hold(operands[0], chosen_by(control, of(operands[0])));
      default:
        for (const Value operand : operands) {
          forbid(operand);
          if (of(operand).is_keyed) degrees_[value].is_keyed = true;
        }
    }
  }

  const ir::Function& function_;
  std::unordered_set<Value> is_sum_, sources_;
  std::unordered_map<Value, Degree> degrees_;
  bool changed_ = true;
};

std::optional<Role> as_weight(const ir::Function& function, const Rows& rows,
                              const std::vector<bool>& is_weighted, std::size_t index) {
  const Column& column = rows.columns[index];
  const DegreeAnalysis analysis(function, rows, Columns().set(index));
  std::vector<Degree> sums;
  for (std::size_t sum = 0; sum < is_weighted.size(); ++sum) {
    if (is_weighted[sum]) sums.push_back(analysis.sums[sum]);
  }
  const int power = sums.front().high;
  const auto is_homogeneous = [&](const Degree& sum) { return sum.low == power && sum.high == power; };
  if (column.width != 1 || power < 1 || power > 2 || !std::ranges::all_of(sums, is_homogeneous))
    return std::nullopt;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const double value = rows.real_at(column, row);
    if (value != 0 && !(value > 1e-50 && value < 1e50)) return std::nullopt;
  }
  return power == 1 ? Role::Weight : Role::RootWeight;
}

/// Takes one of `candidates` out of the polynomial: a weight if there is one, or else the best key.
std::pair<std::size_t, Role> give_up_one(const ir::Function& function, const Rows& rows,
                                         const std::vector<bool>& is_weighted, const Columns& candidates) {
  std::pair<std::size_t, std::size_t> best{~std::size_t{0}, 0};
  for (std::size_t column = 0; column < most_columns; ++column) {
    if (!candidates[column]) continue;
    if (const auto role = as_weight(function, rows, is_weighted, column)) return {column, *role};
    const Column& candidate = rows.columns[column];
    best = std::min(best, {rows.variety(candidate, collapse_settings.many_values) *
                               static_cast<std::size_t>(candidate.width),
                           column});
  }
  return {best.second, Role::Key};
}

}  // namespace

Roles find_roles(const ir::Function& function, const Rows& rows) {
  std::vector<Role> roles(rows.columns.size(), Role::Key);
  std::vector<bool> is_weighted(rows.sums.size(), true);
  Columns free, weights;
  const std::size_t considered = std::min(roles.size(), most_columns);
  for (std::size_t column = 0; column < considered; ++column)
    free[column] = rows.columns[column].kind == ir::Kind::Real;

  for (int round = 0; free.any(); ++round) {
    const DegreeAnalysis analysis(function, rows, free, weights);
    const auto high = std::ranges::find(analysis.sums, too_high, &Degree::high);
    if (analysis.forbidden.any()) {
      free &= ~analysis.forbidden;
    } else if (high == analysis.sums.end()) {
      for (std::size_t column = 0; column < considered; ++column) {
        if (free[column]) roles[column] = analysis.role_of_free(column);
      }
      break;
    } else if (round >= collapse_settings.most_rounds) {
      free &= ~high->columns;
    } else {
      for (std::size_t sum = 0; sum < is_weighted.size() && weights.none(); ++sum)
        is_weighted[sum] = analysis.sums[sum].high > 0;
      const auto [column, role] = give_up_one(function, rows, is_weighted, high->columns);
      weights[column] = role != Role::Key;
      roles[column] = role;
      free.reset(column);
    }
  }
  if (weights.none()) is_weighted.assign(is_weighted.size(), true);
  return {std::move(roles), std::move(is_weighted), {}};
}

std::optional<Roles> with_strata(const ir::Function& function, const Rows& rows, Roles roles) {
  const auto quadratic = std::ranges::count(roles.columns, Role::Quadratic);
  Columns free, fixed;
  for (std::size_t column = 0; column < std::min(roles.columns.size(), most_columns); ++column) {
    const Role role = roles.columns[column];
    (role == Role::Key || role >= Role::Weight ? fixed : free).set(column);
    if (role == Role::Key) roles.strata.push_back(column);
  }
  if (quadratic == 0 || roles.strata.size() < 2) return std::nullopt;
  const auto finest = std::ranges::max_element(roles.strata, {}, [&](std::size_t column) {
    return rows.variety(rows.columns[column], collapse_settings.many_values);
  });
  fixed.reset(*finest);
  roles.strata.erase(finest);
  const DegreeAnalysis analysis(function, rows, free, fixed);
  for (std::size_t column = 0; column < most_columns; ++column) {
    if (free[column]) roles.columns[column] = analysis.role_of_free(column);
  }
  if (std::ranges::count(roles.columns, Role::Quadratic) == quadratic) return std::nullopt;
  return roles;
}

}  // namespace jrjc::rows

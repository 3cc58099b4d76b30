#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compiler/audit/distributions.h"
#include "compiler/audit/plan.h"
#include "compiler/syntax/print.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using Bound = std::optional<Expression>;

Bound optional(const ast::Box<Expression>& value) { return value ? Bound(*value) : std::nullopt; }

/// The lower or the upper end of everything that confines the variate.
struct End {
  Bound declared, truncation, support;
  /// Whether the declared bound may lie within the other two.
  bool cuts = false;

  [[nodiscard]] const Expression* cut() const { return cuts && declared ? &*declared : nullptr; }
};

End lower_end(const Planner& planner, const Prior& prior, const Distribution& distribution) {
  const ast::SizedType& type = prior.part.parameter->type;
  End end{type.constraint == ast::Constraint::PositiveOrdered ? table_value('0', prior.call())
                                                              : optional(type.lower),
          optional(prior.term->lower), table_value(distribution.lower, prior.call())};
  const auto is_within = [&](const Bound& other) {
    return other && planner.ranges.is_ordered(*end.declared, *other);
  };
  end.cuts = end.declared && constant_value(*end.declared) != Range{}.lower && !is_within(end.truncation) &&
             !is_within(end.support);
  return end;
}

End upper_end(const Planner& planner, const Prior& prior, const Distribution& distribution) {
  End end{optional(prior.part.parameter->type.upper), optional(prior.term->upper),
          table_value(distribution.upper, prior.call())};
  const auto is_within = [&](const Bound& other) {
    return other && planner.ranges.is_ordered(*other, *end.declared);
  };
  end.cuts = end.declared && constant_value(*end.declared) != Range{}.upper && !is_within(end.truncation) &&
             !is_within(end.support);
  return end;
}

class Cut {
 public:
  Cut(const Planner& planner, const Prior& prior)
      : planner_(planner),
        prior_(prior),
        distribution_(*find_distribution(prior.term->value)),
        lower_(lower_end(planner, prior, distribution_)),
        upper_(upper_end(planner, prior, distribution_)) {}

  void add_to(ParameterPlan& plan) const {
    if (distribution_.name == "von_mises") {
      if (!spans_one_turn()) plan.doubt = "the bounds of its von Mises prior are not 2 pi apart";
      return;
    }
    Loss loss{.distribution = canonical_distribution(prior_.call()),
              .location = prior_.term->location,
              .reason = "its prior loses nothing"};
    if (!lower_.cuts && !upper_.cuts) {
      // A loss of nothing, so that a needless correction is held against it.
      if (lower_.declared || upper_.declared) plan.losses.push_back(std::move(loss));
      return;
    }
    loss.reason = lower_.cuts && upper_.cuts ? "its bounds cut its prior" : "its bound cuts its prior";
    loss.cut = &prior_;
    loss.cuts_below = lower_.cuts;
    loss.cuts_above = upper_.cuts;
    loss.truncated = truncated();
    const Frames& frames = prior_.term->frames;
    const std::string count = element_count(prior_.part);
    if (is_half()) {
      loss.amount = planner_.probe.sum(count, frames).times(-std::numbers::ln2);
    } else if (is_computable()) {
      loss.amount = compute_log_mass();
    } else if (const auto finite = strict_cut_condition()) {
      loss.interval = interval_key(prior_.call(), lower_.cut(), upper_.cut(), frames, planner_.dependencies);
      loss.amount =
          planner_.probe.sum(finite->empty() ? count : fmt::format("{} * ({})", count, *finite), frames);
    } else {
      plan.doubt = fmt::format("its bounds may cut its prior at {}", line_of(prior_.term->location));
      return;
    }
    plan.losses.push_back(std::move(loss));
  }

 private:
  [[nodiscard]] bool is_truncated() const { return lower_.truncation || upper_.truncation; }

  [[nodiscard]] bool spans_one_turn() const {
    if (!lower_.declared || !upper_.declared || is_truncated()) return false;
    const auto lower = constant_value(*lower_.declared);
    const auto upper = constant_value(*upper_.declared);
    return lower && upper && std::abs(*upper - *lower - (2 * std::numbers::pi)) < 1e-9;
  }

  [[nodiscard]] bool is_half() const {
    const Expression* bound = lower_.cuts ? lower_.cut() : upper_.cut();
    return lower_.cuts != upper_.cuts && !is_truncated() && bound->type.is_scalar() &&
           is_centred_at(prior_.term->value, *bound);
  }

  [[nodiscard]] Expressions cutting_bounds() const {
    Expressions bounds{lower_.cut(), upper_.cut()};
    std::erase(bounds, nullptr);
    return bounds;
  }

  [[nodiscard]] bool is_computable() const {
    const bool is_whole_sequence =
        prior_.part.subscripts.size() == 1 && prior_.part.subscripts.front() == nullptr;
    const auto is_evaluable = [&](const Expression* value) {
      return planner_.dependencies.is_evaluable(*value, prior_.term->frames);
    };
    return std::ranges::all_of(prior_.inputs(), is_evaluable) &&
           std::ranges::all_of(cutting_bounds(), [&](const Expression* bound) {
             return is_evaluable(bound) && (bound->type.is_scalar() || is_whole_sequence);
           });
  }

  /// If the bounds provably cut something off wherever they are finite: source for whether one is, or nothing
  /// if one always is.
  [[nodiscard]] std::optional<std::string> strict_cut_condition() const {
    const auto cuts_strictly = [&](const End& end, bool is_lower) {
      const Expression* bound = end.cut();
      if (bound == nullptr) return true;
      if (!bound->type.is_scalar() || !end.support) return bound->type.is_scalar();
      const Range own = planner_.ranges.of(*bound);
      const Range support = planner_.ranges.of(*end.support);
      return is_lower ? own.lower > support.upper : own.upper < support.lower;
    };
    if (is_truncated() || !cuts_strictly(lower_, true) || !cuts_strictly(upper_, false)) return std::nullopt;
    std::vector<std::string> conditions;
    for (const Expression* bound : cutting_bounds()) {
      if (constant_value(*bound) || !planner_.dependencies.is_evaluable(*bound, {})) return "";
      conditions.push_back(fmt::format("!is_inf({})", ast::to_source(*bound)));
    }
    return fmt::format("{}", fmt::join(conditions, " || "));
  }

  /// Source for one element of an argument or a bound.
  [[nodiscard]] std::string element(const Expression& value) const {
    return value.type.is_scalar()
               ? ast::to_source(value)
               : fmt::format("{}[{}]", ast::to_operand(value), planner_.probe.name("element"));
  }

  /// Source for the tightest of the bounds.
  [[nodiscard]] std::string tightest(const End& end, bool with_declared) const {
    const bool is_lower = &end == &lower_;
    std::string text = is_lower ? "negative_infinity()" : "positive_infinity()";
    for (const Bound* bound : {&end.support, &end.truncation, &end.declared}) {
      if (*bound && (bound != &end.declared || (with_declared && end.cuts))) {
        text = fmt::format("{}({}, {})", is_lower ? "fmax" : "fmin", text, element(**bound));
      }
    }
    return text;
  }

  /// Statements that add `sign` times the log probability within the tightest bounds to the sum.
  [[nodiscard]] std::string add_log_probability(bool with_declared, std::string_view sign) const {
    std::vector<std::string> arguments;
    for (const Expression& argument : prior_.arguments()) arguments.push_back(element(argument));
    const auto at = [&](std::string_view suffix, const std::string& point) {
      return fmt::format("{}_{}({} | {})", distribution_.name, suffix, point, fmt::join(arguments, ", "));
    };
    const Probe& probe = planner_.probe;
    const std::string from = probe.name("from");
    const std::string to = probe.name("to");
    // The functions are asked only inside the support, and the difference is taken in the nearer tail.
    return fmt::format(
        "{{ real {from} = {}; real {to} = {}; {} {}= {to} <= {from} ? negative_infinity() : "
        "{from} <= {} ? ({to} >= {end} ? 0.0 : {below_to}) : {to} >= {end} ? {above_from} : "
        "{below_from} < -1 ? log_diff_exp({below_to}, {below_from}) : log_diff_exp({above_from}, "
        "{above_to}); }} ",
        tightest(lower_, with_declared), tightest(upper_, with_declared), probe.name("sum"), sign,
        lower_.support ? element(*lower_.support) : "negative_infinity()",
        fmt::arg("end", upper_.support ? element(*upper_.support) : "positive_infinity()"),
        fmt::arg("from", from), fmt::arg("to", to), fmt::arg("below_from", at("lcdf", from)),
        fmt::arg("below_to", at("lcdf", to)), fmt::arg("above_from", at("lccdf", from)),
        fmt::arg("above_to", at("lccdf", to)));
  }

  [[nodiscard]] Amount compute_log_mass() const {
    return planner_.probe.run(fmt::format("{}for ({} in 1:({})) {{ {}{}}}", to_source(prior_.term->frames),
                                          planner_.probe.name("element"), element_count(prior_.part),
                                          add_log_probability(true, "+"),
                                          is_truncated() ? add_log_probability(false, "-") : ""));
  }

  [[nodiscard]] std::string truncated() const {
    const auto text = [](const End& end) {
      const Bound& bound = end.cuts ? end.declared : end.truncation;
      return bound ? ast::to_source(*bound) : "";
    };
    const std::string prior = fmt::format("{} ~ {}({})", ast::to_source(prior_.call().arguments.front()),
                                          distribution_.name, ast::to_source(prior_.arguments()));
    return without_versions(fmt::format("{} T[{}, {}];", prior, text(lower_), text(upper_)));
  }

  const Planner& planner_;
  const Prior& prior_;
  const Distribution& distribution_;
  End lower_, upper_;
};

}  // namespace

void plan_cut(const Planner& planner, const Prior& prior, ParameterPlan& plan) {
  Cut(planner, prior).add_to(plan);
}

}  // namespace jrjc::audit

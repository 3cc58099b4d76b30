#include "runtime/spaces/map_move.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "jrjc/error.h"
#include "runtime/approx/fit.h"
#include "runtime/draws/columns.h"
#include "runtime/model/draw_source.h"

namespace jrjc {
namespace {

/// Allows for the digits that a value loses by passing through sums with the largest of `passed_through`.
bool agree(std::span<const double> first, std::span<const double> second,
           std::span<const double> passed_through) {
  double largest = 0;
  for (const double value : passed_through) largest = std::max(largest, std::abs(value));
  return std::ranges::equal(first, second, [&](double left, double right) {
    return std::abs(left - right) <= 1e-6 * std::abs(left) + 1e-12 * largest;
  });
}

}  // namespace

MapTransition::MapTransition(std::shared_ptr<const CompiledMap> map) : map_(std::move(map)) {
  for (std::size_t i = 0; End & end : ends_) {
    end.compiled = &map_->ends.at(i++);
    end.constraints = end.compiled->constraints->make_evaluator();
    end.mapping = std::make_unique<MapEvaluator>(end.compiled->code);
  }
}

bool MapTransition::select(const Member& from, const Member& to) {
  for (End& end : ends_) {
    const Member& member = &end == ends_.data() ? from : to;
    if (!member.empty() && !end.constraints->select(member)) return false;
    end.slots = end.constraints->variables();
    if (!end.mapping->select(member, end.slots)) return false;
    end.state.resize(end.slots.empty() ? 0 : end.slots.back().offset + end.slots.back().size);
    end.returned.resize(end.state.size());
  }
  ends_[0].mapping->set_sizes(ends_[0].slots, ends_[1].slots);
  ends_[1].mapping->set_sizes(ends_[1].slots, ends_[0].slots);
  return true;
}

double MapTransition::log_jacobian(End& source, const End& destination) {
  const auto list_directions = [&](const End& end, std::vector<FreeDirection>& directions) {
    directions.clear();
    double log_volume = 0;
    for (const Variable& slot : end.slots) {
      const std::vector<std::string>& unchanged = source.compiled->unchanged;
      if (std::ranges::find(unchanged, slot.name) != unchanged.end()) continue;
      log_volume += append_free_directions(slot, end.state, directions);
    }
    return log_volume;
  };
  const double log_volumes = list_directions(destination, rows_) - list_directions(source, columns_);
  jacobian_.clear();
  for (const FreeDirection& row : rows_) {
    const std::span<const double> gradient = source.mapping->gradient(source.state, row.entry);
    for (const FreeDirection& column : columns_) {
      jacobian_.push_back(gradient[column.entry] + column.slope * gradient[column.dependent]);
    }
  }
  if (rows_.size() != columns_.size()) return not_defined;
  return log_abs_determinant(jacobian_, rows_.size()) + log_volumes;
}

MapTransition::Outcome MapTransition::rejected_at(End& end) {
  if (explaining_) reason_ = end.mapping->last_rejection(end.state);
  return Outcome::OutOfRange;
}

MapTransition::Outcome MapTransition::attempt(End& source, End& destination, std::span<const double> point,
                                              Random& random, Proposal& proposal) {
  const auto parameters = std::span(source.state).first(source.constraints->draw_size());
  if (!source.constraints->write_draw(point, nullptr, parameters)) return Outcome::OutOfRange;
  proposal.terms.log_forward = source.mapping->draw(source.state, &random);
  if (!std::isfinite(proposal.terms.log_forward) || !source.mapping->apply(source.state, destination.state))
    return rejected_at(source);

  proposal.point.resize(destination.constraints->dimension());
  try {
    destination.constraints->unconstrain(DrawSource(destination.slots, destination.state), proposal.point);
  } catch (const InputError& broken_constraint) {
    if (explaining_) reason_ = broken_constraint.what();
    return Outcome::OutOfRange;
  }
  proposal.terms.log_reverse = destination.mapping->draw(destination.state, nullptr);
  if (!std::isfinite(proposal.terms.log_reverse) ||
      !destination.mapping->apply(destination.state, source.returned))
    return rejected_at(destination);
  if (!agree(source.state, source.returned, destination.state)) return Outcome::NotUndone;

  // The models' log densities hold the Jacobians of their constraints, which a map on this scale must shed.
  proposal.terms.log_jacobian = log_jacobian(source, destination) + source.constraints->log_density(point) -
                                destination.constraints->log_density(proposal.point);
  return Outcome::Proposed;
}

bool MapTransition::propose(Direction direction, std::span<const double> point, Random& random,
                            Proposal& proposal) {
  const std::size_t source = direction == Direction::Forward ? 0 : 1;
  const Outcome outcome = attempt(ends_.at(source), ends_.at(1 - source), point, random, proposal);
  failed_round_trip_ = failed_round_trip_ || outcome == Outcome::NotUndone;
  return outcome == Outcome::Proposed;
}

void MapTransition::report(std::vector<Warning>& warnings) const {
  if (!failed_round_trip_) return;
  warnings.push_back(
      {"At some states, the two directions of a map did not undo each other. Those proposals were "
       "rejected, which slows the chain but keeps it exact."});
}

std::string MapTransition::describe(const End& end, std::span<const double> state) {
  std::vector<std::string> values;
  for (const Column& column : columns_of(end.slots))
    values.push_back(fmt::format("{} = {:.9g}", column.name, state[values.size()]));
  return values.empty() ? "(no values)" : fmt::format("{}", fmt::join(values, ", "));
}

void MapTransition::validate_direction(End& source, End& destination) {
  constexpr int most_trials = 2000;
  constexpr int wanted_proposals = 40;
  const auto refuse = [&](std::string_view problem, const std::string& more = "") {
    throw InputError(fmt::format("{}: {}\n  from: {}\n  to:   {}{}", source.compiled->where, problem,
                                 describe(source, source.state), describe(destination, destination.state),
                                 more));
  };
  Random random(0, 0);
  std::vector<double> point(source.constraints->dimension());
  Proposal proposal;
  int proposals = 0;
  for (int trial = 0; trial < most_trials && proposals < wanted_proposals; ++trial) {
    for (double& coordinate : point) coordinate = 4 * random.uniform() - 2;
    const Outcome outcome = attempt(source, destination, point, random, proposal);
    if (outcome == Outcome::OutOfRange) continue;
    ++proposals;
    if (outcome == Outcome::NotUndone) {
      refuse("the round trip fails: the opposite direction is not the inverse of this one",
             "\n  back: " + describe(source, source.returned));
    }
    const double there = log_jacobian(source, destination);
    const double back = log_jacobian(destination, source);
    if (!(std::abs(there + back) < 1e-5)) {
      refuse(fmt::format("the Jacobians are not reciprocal: {:.6g} this way and {:.6g} back", std::exp(there),
                         std::exp(back)));
    }
  }
  if (proposals == 0) {
    throw InputError(
        fmt::format("{}: none of {} proposals from random states was in range\n  the last from: {}\n{}",
                    source.compiled->where, most_trials, describe(source, source.state), reason_));
  }
}

void MapTransition::validate() {
  const auto freedom = [](const End& end) {
    std::size_t count = end.constraints->dimension();
    for (const Variable& draw : std::span(end.slots).last(end.compiled->code.draws))
      count += draw.is_integer ? 0 : draw.size;
    return count;
  };
  if (freedom(ends_[0]) != freedom(ends_[1])) {
    throw InputError(
        fmt::format("{}: the dimensions do not match: the free parameters and real draws number {} "
                    "in this direction, and {} in the reverse",
                    ends_[0].compiled->where, freedom(ends_[0]), freedom(ends_[1])));
  }
  explaining_ = true;
  validate_direction(ends_[0], ends_[1]);
  validate_direction(ends_[1], ends_[0]);
  explaining_ = false;
}

}  // namespace jrjc

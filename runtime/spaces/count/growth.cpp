#include "runtime/spaces/count/growth.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace jrjc::family {
namespace {

/// Normals of equal weight. Their scales differ widely, since one pooled spread says little of any one entry.
struct Normals {
  static constexpr std::size_t count = 6;
  std::array<double, count> means, sds;

  [[nodiscard]] double draw(Random& random) const {
    const std::size_t part = random.index(count);
    return means.at(part) + sds.at(part) * random.normal();
  }
  [[nodiscard]] double log_density(double value) const {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i)
      sum += std::exp(-0.5 * std::pow((value - means[i]) / sds[i], 2)) / sds[i];
    return std::log(sum / count) - half_log_two_pi;
  }
};

/// Of a new entry beside `others`.
Normals newcomer(const EntrySpreads::Spread& spread, std::span<const double> others) {
  const auto [mean, sd] = spread;
  const double nearby = others.empty() ? mean
                                       : std::accumulate(others.begin(), others.end(), 0.0) /
                                             static_cast<double>(others.size());
  return {{mean, mean, mean, nearby, nearby, 0}, {sd, 2 * sd, 10 * sd, 0.4 * sd, sd, 0.2 * sd}};
}

/// Of the distance between two neighbours.
Normals distance(const EntrySpreads::Spread& spread) {
  const double sd = spread.sd;
  return {{}, {0.04 * sd, 0.15 * sd, 0.4 * sd, 0.8 * sd, 1.5 * sd, 4 * sd}};
}

/// A new weight among n is Beta(1, n c) for one of these c: a component that explains nothing must be light.
constexpr std::array lightnesses{1.0, 6.0, 36.0};

double new_weight_density(double weight, std::size_t others) {
  double sum = 0;
  for (const double lightness : lightnesses) {
    const double shape = lightness * static_cast<double>(others);
    sum += shape * std::pow(1 - weight, shape - 1);
  }
  return std::log(sum / lightnesses.size());
}

bool is_ascending(Entries kind) { return kind == Entries::Ascending || kind == Entries::AscendingLogs; }

bool gains_one_entry(const Block& smaller, const Block& larger, std::size_t axis) {
  return larger.axes[axis] == smaller.axes[axis] + 1 && larger.kind(axis) != Entries::Opaque;
}

/// What `grow` returns when it inserts `value` among `others`.
double insertion_density(Entries kind, std::span<const double> others, std::size_t position,
                         const EntrySpreads::Spread& spread, double value) {
  const auto count = static_cast<double>(others.size());
  if (kind == Entries::Weights)
    return new_weight_density(value, others.size()) - (count - 1) * std::log1p(-value);
  if (!is_ascending(kind) || others.empty()) {
    return newcomer(spread, others).log_density(value) +
           (kind == Entries::Centred ? std::log1p(1 / count) / 2 : 0);
  }
  if (position > 0 && position < others.size()) return -std::log(others[position] - others[position - 1]);
  return distance(spread).log_density(value - (position == 0 ? others.front() : others.back())) +
         std::numbers::ln2;
}

double draw_insertion(Entries kind, std::span<const double> others, std::size_t position,
                      const EntrySpreads::Spread& spread, Random& random) {
  if (kind == Entries::Weights) {
    const double shape =
        lightnesses.at(random.index(lightnesses.size())) * static_cast<double>(others.size());
    return -std::expm1(-random.exponential() / shape);
  }
  if (!is_ascending(kind) || others.empty()) return newcomer(spread, others).draw(random);
  if (position > 0 && position < others.size())
    return std::lerp(others[position - 1], others[position], random.uniform());
  const double gap = std::abs(distance(spread).draw(random));
  return position == 0 ? others.front() - gap : others.back() + gap;
}

}  // namespace

double Growth::grow(const Change& change) {
  const auto place = entries_.begin() + static_cast<std::ptrdiff_t>(change.position);
  if (!change.splits) {
    const double value = draw_insertion(change.kind, entries_, change.position, change.spread, *random_);
    const double log_density =
        insertion_density(change.kind, entries_, change.position, change.spread, value);
    if (change.kind == Entries::Weights) {
      for (double& weight : entries_) weight *= 1 - value;
    }
    entries_.insert(place, value);
    return log_density;
  }
  const double parent = *place;
  if (change.kind == Entries::Weights) {
    const double share = random_->uniform();
    if (axes_.size() == 1) share_ = share;
    *place = (1 - share) * parent;
    entries_.insert(place, share * parent);
    return -std::log(parent);
  }
  double gap = distance(change.spread).draw(*random_);
  if (is_ascending(change.kind)) gap = std::abs(gap);
  *place = parent + share_ * gap;
  entries_.insert(place, parent - (1 - share_) * gap);
  return distance(change.spread).log_density(gap) + (is_ascending(change.kind) ? std::numbers::ln2 : 0);
}

double Growth::shrink(const Change& change) {
  double value = entries_[change.position];
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(change.position));
  if (!change.splits) {
    const double total = std::accumulate(entries_.begin(), entries_.end(), 0.0);
    if (change.kind == Entries::Weights) {
      for (double& weight : entries_) weight /= total;
    } else if (change.kind == Entries::Centred) {
      const double mean = total / static_cast<double>(entries_.size());
      for (double& entry : entries_) entry -= mean;
      value -= mean;
    }
    return insertion_density(change.kind, entries_, change.position, change.spread, value);
  }
  double& parent = entries_[change.position];
  if (change.kind == Entries::Weights) {
    parent += value;
    if (axes_.size() == 1) share_ = value / parent;
    return -std::log(parent);
  }
  const double gap = parent - value;
  parent -= share_ * gap;
  return distance(change.spread).log_density(gap) + (is_ascending(change.kind) ? std::numbers::ln2 : 0);
}

void Growth::change_line(const Change& change, std::size_t new_length) {
  terms_.log_jacobian += decode(change.kind, line_, entries_);
  Change step = change;
  for (std::size_t length = line_.size(); length != new_length;) {
    const bool grows = length < new_length;
    if (change.kind == Entries::Opaque) step.position = grows ? length : length - 1;
    (grows ? terms_.log_forward : terms_.log_reverse) += grows ? grow(step) : shrink(step);
    length = grows ? length + 1 : length - 1;
  }
  terms_.log_jacobian -= encode(change.kind, entries_, line_);
}

/// A death undoes the axes in the opposite order to a birth.
void Growth::change_block(std::size_t parameter, const Block& smaller, const Block& larger, bool is_birth) {
  axes_ = (is_birth ? smaller : larger).axes;
  for (std::size_t turn = 0; turn < axes_.size(); ++turn) {
    const std::size_t axis = is_birth ? axes_.size() - 1 - turn : turn;
    if (smaller.axes[axis] == larger.axes[axis]) continue;
    const std::size_t entries = smaller.entries(axis);
    Change change{gains_one_entry(smaller, larger, axis) ? larger.kind(axis) : Entries::Opaque, entries,
                  false};
    if (style_ == Style::Insert && change.kind != Entries::Opaque) {
      change.position = position_ + std::min(lean_, entries - fewest_);
    } else if (style_ == Style::Split && change.kind != Entries::Opaque) {
      change.position = std::min(position_, entries);
      change.splits = entries == most_ && change.kind != Entries::Centred;
    }
    const Lines before(axes_, axis);
    axes_[axis] = (is_birth ? larger : smaller).axes[axis];
    const Lines after(axes_, axis);
    changed_.resize(after.count() * after.length);
    for (std::size_t line = 0; line < before.count(); ++line) {
      before.gather(block_, line, line_);
      change.spread = spreads_->at(parameter, line);
      change_line(change, after.length);
      after.scatter(line_, line, changed_);
    }
    std::swap(block_, changed_);
  }
}

bool Growth::choose_place(std::span<const Block> smaller, std::span<const Block> larger, Style style) {
  style_ = style;
  share_ = 0.5;
  fewest_ = ~std::size_t{0};
  most_ = 0;
  for (std::size_t parameter = 0; parameter < smaller.size(); ++parameter) {
    for (std::size_t axis = 0; axis < smaller[parameter].axes.size(); ++axis) {
      if (!gains_one_entry(smaller[parameter], larger[parameter], axis)) continue;
      fewest_ = std::min(fewest_, smaller[parameter].entries(axis));
      most_ = std::max(most_, smaller[parameter].entries(axis));
    }
  }
  fewest_ = std::min(fewest_, most_);
  if (style == Style::Split && most_ == 0) return false;
  position_ = random_->index(style == Style::Split ? most_ : fewest_ + 1);
  lean_ = random_->index(most_ - fewest_ + 1);
  return true;
}

bool Growth::propose(std::span<const Block> smaller, std::span<const Block> larger, Direction direction,
                     Style style, std::span<const double> point, Random& random, Proposal& proposal) {
  random_ = &random;
  terms_ = {};
  if (!choose_place(smaller, larger, style)) return false;
  const bool is_birth = direction == Direction::Forward;
  const std::span<const Block> from = is_birth ? smaller : larger;
  const std::span<const Block> to = is_birth ? larger : smaller;
  proposal.point.resize(to.empty() ? 0 : to.back().offset + to.back().size);
  // Weights go first in both directions, since the other splits follow their share.
  for (const bool weights : {true, false}) {
    for (std::size_t parameter = 0; parameter < from.size(); ++parameter) {
      if ((from[parameter].last_axis == Entries::Weights && from[parameter].axes.size() == 1) != weights)
        continue;
      const std::span<const double> old = point.subspan(from[parameter].offset, from[parameter].size);
      block_.assign(old.begin(), old.end());
      change_block(parameter, smaller[parameter], larger[parameter], is_birth);
      std::ranges::copy(block_, std::span(proposal.point).subspan(to[parameter].offset).begin());
    }
  }
  proposal.terms = terms_;
  return std::isfinite(terms_.log_jacobian + terms_.log_forward + terms_.log_reverse);
}

}  // namespace jrjc::family

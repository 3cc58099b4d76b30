#include "runtime/kernels/envelope.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace jrjc {
namespace {

using Knot = Envelope::Knot;

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Where the density is zero at the knots, it may not be between them. The envelope is this far below the
/// highest knot there.
constexpr double depth_of_floor = 8;
/// The least decay of a tail, whatever the outermost knots suggest.
constexpr double least_tail_decay = 0.5;
/// Heights further than this below the highest are treated as minus infinity, so that slopes stay finite.
constexpr double deepest = 1e100;

double slope(Knot left, Knot right) { return (right.height - left.height) / (right.at - left.at); }

}  // namespace

void Envelope::insert(Knot knot) {
  if (knot.height < -deepest) knot.height = -infinity;
  const auto place = std::ranges::lower_bound(knots_, knot.at, {}, &Knot::at);
  if (place == knots_.end() || place->at != knot.at) knots_.insert(place, knot);
}

void Envelope::add_line(Knot left, Knot right) {
  if (!(right.at > left.at)) return;
  const auto [low, high] = left.height < right.height ? std::pair(left, right) : std::pair(right, left);
  pieces_.push_back({right.at, high.at, high.height, low.at - high.at, std::abs(slope(left, right))});
}

void Envelope::add_tail(Knot outer, Knot inner, double floor) {
  const bool known = std::isfinite(outer.height);
  const double decay = known ? (inner.height - outer.height) / std::abs(outer.at - inner.at) : 0;
  const bool is_left = outer.at < inner.at;
  pieces_.push_back({is_left ? outer.at : infinity, outer.at, known ? outer.height : floor,
                     is_left ? -infinity : infinity, std::max(decay, least_tail_decay)});
}

void Envelope::add_interval(std::size_t index, double floor) {
  const Knot left = knots_[index];
  const Knot right = knots_[index + 1];
  const double length = right.at - left.at;
  if (!std::isfinite(left.height) && !std::isfinite(right.height)) {
    return add_line({left.at, floor}, {right.at, floor});
  }

  // The chords on either side, extended into the interval, unless they would run below its own chord.
  const auto is_known = [&](std::size_t k) { return k < knots_.size() && std::isfinite(knots_[k].height); };
  const bool from_left = is_known(index) && is_known(index - 1);
  const bool from_right = is_known(index + 1) && is_known(index + 2);
  const double rise = from_left ? slope(knots_[index - 1], left) : 0;
  const double fall = from_right ? slope(right, knots_[index + 2]) : 0;
  const Knot left_extended{right.at, left.height + rise * length};
  const Knot right_extended{left.at, right.height - fall * length};
  if (!is_known(index + 1)) return add_line(left, left_extended);
  if (!is_known(index)) return add_line(right_extended, right);

  const double chord = slope(left, right);
  if ((!from_left && !from_right) || (from_left && rise <= chord) || (from_right && fall >= chord)) {
    return add_line(left, right);
  }
  if (!from_right) return add_line(left, left_extended);
  if (!from_left) return add_line(right_extended, right);
  const double distance = length * (chord - fall) / (rise - fall);
  const Knot crossing{std::min(left.at + distance, right.at), left.height + rise * distance};
  add_line(left, crossing);
  add_line(crossing, right);
}

void Envelope::build() {
  const double highest = std::ranges::max(knots_, {}, &Knot::height).height;
  const double floor = std::isfinite(highest) ? highest - depth_of_floor : 0;
  pieces_.clear();
  add_tail(knots_[0], knots_[1], floor);
  for (std::size_t index = 0; index + 1 < knots_.size(); ++index) add_interval(index, floor);
  add_tail(knots_.back(), knots_[knots_.size() - 2], floor);

  const double top = std::ranges::max(pieces_, {}, &Piece::peak).peak;
  double mass = 0;
  for (Piece& piece : pieces_) {
    const double length = std::abs(piece.extent);
    const double width = piece.decay > 0 ? -std::expm1(-piece.decay * length) / piece.decay : length;
    mass += std::exp(piece.peak - top) * width;
    piece.cumulative_mass = mass;
  }
}

double Envelope::height_at(double at) const {
  const Piece& piece = *std::ranges::lower_bound(pieces_, at, {}, &Piece::end);
  return piece.peak - piece.decay * std::abs(at - piece.peak_at);
}

double Envelope::draw(Random& random) const {
  const double mass = random.uniform() * pieces_.back().cumulative_mass;
  const Piece& piece = *std::ranges::lower_bound(pieces_, mass, {}, &Piece::cumulative_mass);
  const double length = std::abs(piece.extent);
  const double share = random.uniform();
  const double distance =
      piece.decay > 0 ? -std::log1p(share * std::expm1(-piece.decay * length)) / piece.decay : share * length;
  return piece.peak_at + std::copysign(distance, piece.extent);
}

}  // namespace jrjc

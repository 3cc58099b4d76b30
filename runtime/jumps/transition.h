#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "runtime/approx/mixture.h"
#include "runtime/jumps/acceptance.h"

namespace jrjc {

enum class Direction : std::uint8_t { Forward, Reverse };

/// One chain's copy of a pair of moves between two models, each the reverse of the other.
class Transition {
 public:
  virtual ~Transition() = default;

  /// Called with the approximations of the two ends before the first proposal, and again after loading.
  virtual void learn(const Mixture& /*from*/, const Mixture& /*to*/) {}

  /// Returns false if the proposal is out of range.
  virtual bool propose(Direction direction, std::span<const double> point, Random& random,
                       Proposal& proposal) = 0;

  /// Adds what the user should know about the proposals so far.
  virtual void report(std::vector<Warning>& /*warnings*/) const {}
  /// Saves or loads what `report` needs.
  virtual void transfer(Archive& /*archive*/) {}
};

/// A move that copies some unconstrained coordinates, drops the source's others and draws the destination's.
struct Exchange {
  struct NormalBirth {
    std::size_t coordinate = 0;
    double mean = 0;
    double sd = 1;
  };

  /// One end, with how the coordinates that only it has are drawn.
  struct End {
    std::size_t dimension = 0;
    std::vector<NormalBirth> normal;
    /// Drawn together, from their approximate posterior given all other coordinates.
    std::vector<std::size_t> learned;
  };

  /// From the forward move's source to its destination.
  std::vector<std::pair<std::size_t, std::size_t>> copies;
  End from, to;
};

std::unique_ptr<Transition> make_transition(Exchange exchange);
/// The dimensions are those of the move's two models.
std::unique_ptr<Transition> make_transition(HostMove move, std::size_t from_dimension,
                                            std::size_t to_dimension);

}  // namespace jrjc

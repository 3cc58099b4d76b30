#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "jrjc/export.h"

namespace jrjc {

class Random;

/// A chain's random numbers. A move that uses no others is repeatable and resumes exactly.
class JRJC_API RandomStream {
 public:
  explicit RandomStream(Random& random) : random_(&random) {}

  /// On the open interval (0, 1).
  double uniform();
  double normal();
  /// From 0 to `count - 1`.
  std::size_t index(std::size_t count);

 private:
  Random* random_;
};

/// What a move adds to the acceptance ratio, beside the two log joints and the chances of choosing it.
struct ProposalTerms {
  /// The log densities of what the move drew, and of what its reverse would have to draw to come back.
  double log_forward = 0;
  double log_reverse = 0;
  /// The log absolute determinant of the map from (point, draws) to (new point, reverse draws).
  double log_jacobian = 0;
};

/// A pair of moves that the host computes itself, between unconstrained points. Each function fills
/// `proposed`, or returns nothing to give up the attempt. They are called from several threads at once.
struct HostMove {
  using Function = std::function<std::optional<ProposalTerms>(
      std::span<const double> point, RandomStream& random, std::span<double> proposed)>;
  std::string name;
  std::string from, to;
  Function forward, reverse;
};

}  // namespace jrjc

#pragma once

#include <span>
#include <vector>

#include "runtime/approx/mixture.h"
#include "runtime/jumps/acceptance.h"

namespace jrjc {

/// A proposed point of the destination, with what it adds to the acceptance ratio.
struct Proposal {
  std::vector<double> point;
  ProposalTerms terms;
};

/// Jumps that need nothing but an approximation of each end. The object is only working memory.
class Transport {
 public:
  /// Half the time, whitens `point` with `from`, pads or cuts it with standard normals, and colours it with
  /// `to` (Green 2003): that keeps what two similar models share. Otherwise draws from `to` afresh. The
  /// ratio of the two densities is the whole of the terms either way.
  void propose(Mixture& from, std::span<const double> point, Mixture& to, Random& random, Proposal& proposal);

 private:
  std::vector<double> standard_;
};

}  // namespace jrjc

#include "runtime/jumps/transport.h"

#include <algorithm>

namespace jrjc {

void Transport::propose(Mixture& from, std::span<const double> point, Mixture& to, Random& random,
                        Proposal& proposal) {
  standard_.resize(std::max(from.dimension(), to.dimension()));
  proposal.point.resize(to.dimension());
  const bool afresh = &from == &to || random.uniform() < 0.5;
  const double log_reverse = afresh ? from.log_density(point) : from.whiten(point, random, standard_);
  for (std::size_t i = afresh ? 0 : from.dimension(); i < to.dimension(); ++i) standard_[i] = random.normal();
  proposal.terms = {.log_forward = to.colour(standard_, random, proposal.point), .log_reverse = log_reverse};
}

}  // namespace jrjc

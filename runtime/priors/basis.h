#pragma once

#include <string>
#include <vector>

#include "jrjc/summary.h"  // for Divisor

namespace jrjc {

/// One fact that models must share to be compared: their observations, or a flat prior.
struct Basis {
  std::string subject, description, digest;
};

/// Throws InputError, with the subject and both descriptions, if only one model has a subject or their
/// digests of it differ. An empty digest agrees with any.
void require_same_basis(const std::string& name_a, const std::vector<Basis>& a, const std::string& name_b,
                        const std::vector<Basis>& b);

}  // namespace jrjc

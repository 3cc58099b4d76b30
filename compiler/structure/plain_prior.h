#pragma once

#include <memory>

#include "compiler/terms/classify.h"

namespace jrjc {

/// The program with only those terms of its prior that are densities of parameters, or mixtures of such. It
/// says where a search should look, and need not be the whole prior. Throws InputError if the terms cannot be
/// evaluated apart.
std::shared_ptr<const CheckedProgram> plain_prior(const DensityTerms& density);

}  // namespace jrjc

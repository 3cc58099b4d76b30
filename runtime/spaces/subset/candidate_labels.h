#pragma once

#include <string>

#include "compiler/syntax/ast.h"
#include "runtime/data/data_set.h"
#include "runtime/spaces/subset/subset_prior.h"

namespace jrjc::family {

/// A program finds a candidate by its position. Throws InputError if the names that a file gives to the rows
/// or columns of the program's data put one elsewhere. `indices` is the variable that receives the positions.
void check_candidate_labels(const SubsetPrior& prior, const std::string& indices, const ast::Program& program,
                            const DataSet& data);

}  // namespace jrjc::family

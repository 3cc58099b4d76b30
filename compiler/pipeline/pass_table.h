#pragma once

#include <set>
#include <string_view>

#include "compiler/pipeline/pass.h"

namespace jrjc::pipeline {

/// The groups of passes that pipeline.cpp runs between the steps that make new functions.
struct PassTable {
  /// On every function as it was lowered.
  const Pass& prepare;
  /// On the copy of the density that says why a point is rejected.
  const Pass& explain;
  /// After a function has been lowered, or has lost its early work.
  const Pass& clean_up;
  /// On the function that reads the data.
  const Pass& setup;
  /// On the density, before its work on data is split off.
  const Pass& stage;
  /// On the density once the data are bound, before and after its work on a member is split off.
  const Pass& use_data;
  const Pass& specialize;
  /// On whatever will run, once no derivative remains to be taken.
  const Pass& finish;
  /// On the density and its gradient, once they are finished.
  const Pass& arrange;
  /// Last of all, on the density and its derivatives.
  const Pass& share;
};

const PassTable& pass_table();

/// Of all the passes and groups in the table.
std::set<std::string_view> pass_names();

}  // namespace jrjc::pipeline

#pragma once

// `--vary`: the evidences again for each of several values of one data variable.

#include <string>
#include <vector>

#include "jrjc/summary.h"
#include "runtime/manifest/target_spec.h"

namespace jrjc {

struct VariedData {
  std::string name;
  /// As compact JSON.
  std::vector<std::string> values;
};

/// Reads `NAME=A,B,C`. Throws InputError unless that names data which a program of `target` declares, and
/// which does not pick its models.
VariedData read_varied(const std::string& argument, const TargetSpec& target);

/// Whether the data give the variable a value, at least for some model.
bool is_bound(const std::string& name, const TargetSpec& target, const DataSet& data);

/// Gives the variable `value` in every model, whatever it had.
void assign(const std::string& name, const std::string& value, TargetSpec& target, DataSet& data);

/// Appends what was `found` at `value` to the summary's variations, against its reference, with the warnings
/// that it does not yet have.
void add_variation(const std::string& value, RunSummary found, RunSummary& summary);

}  // namespace jrjc

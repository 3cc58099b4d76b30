#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/priors/basis.h"

namespace jrjc {

struct ModelEvidence {
  std::string name;
  /// A digest of its program, its data and its size.
  std::string identity;
  /// Among the models of its file.
  double prior = 1;
  /// Of the density as it is written.
  Estimate log_integral;
  /// As in Integral.
  std::string doubt;
  std::vector<Divisor> divisors;
  std::vector<Basis> basis;
  /// Those of its file that it has.
  std::vector<std::size_t> candidates;
};

/// What one call of `evidence` found. Every later jrjc must read each schema that has been released.
struct EvidenceFile {
  std::uint64_t seed = 0;
  bool as_written = false;
  bool up_to_constant = false;
  std::vector<ModelEvidence> models;
  /// What was known before any estimate.
  std::vector<Warning> warnings;
  /// As in SpaceRecord.
  std::vector<std::string> candidates;
  bool is_grid = false;
};

std::string to_json(EvidenceFile file);
/// Throws InputError, starting with `origin`, if `json` is not what `to_json` writes.
EvidenceFile parse_evidence_file(std::string_view json, const std::string& origin);

/// Throws InputError if something other than an evidence file is at `path`.
void check_evidence_replaceable(const std::filesystem::path& path);

}  // namespace jrjc

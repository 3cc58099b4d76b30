#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/model/model.h"

namespace jrjc::testing {

/// A valid program with data for it. It stays valid if any of its statements is removed.
struct RandomProgram {
  /// skeleton.stan, with its initial values chosen.
  std::string skeleton;
  /// If there are any, they and the variables stand in `transformed parameters`.
  std::vector<std::string> derivations;
  std::vector<std::string> statements;
  /// JSON.
  std::string data;
  /// If there are any, `K` and `active` are not among the data.
  std::vector<Member> members;

  [[nodiscard]] std::string text() const;
};

RandomProgram make_random_program(std::uint64_t seed);

}  // namespace jrjc::testing

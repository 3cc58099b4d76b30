#pragma once

// What to tell someone who has typed a word that jrjc does not know. It may be mistyped, shortened, out of
// place, or what another sampler calls the thing.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jrjc::cli {

struct CommandWords {
  std::string name;
  /// With their dashes.
  std::vector<std::string> flags;
};

/// For a `word` that stands where a command should.
std::string explain_unknown_command(std::string_view word, std::span<const CommandWords> commands);

/// For a `flag` that `command` did not take.
std::string explain_unknown_flag(const std::string& flag, const CommandWords& command,
                                 std::span<const CommandWords> commands);

/// For a `word` such as CmdStan's `num_samples=500`.
std::string explain_setting(std::string_view word, const CommandWords& command);

}  // namespace jrjc::cli

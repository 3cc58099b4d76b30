#pragma once

#include <span>
#include <string>

namespace jrjc::cli {

/// The command as a shell would take it, without the flags that say only where results go, how they are
/// printed or how fast they come. So two runs with the same draws have the same text.
std::string command_text(std::span<const std::string> words);

}  // namespace jrjc::cli

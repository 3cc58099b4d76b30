#pragma once

#include <span>
#include <string>
#include <string_view>

namespace jrjc::cli {

/// The command or flag among `known` that `word` was most likely meant to be, or nothing. `word` may be
/// mistyped, shortened, or what another sampler calls it.
std::string_view likely_meant(std::string_view word, std::span<const std::string> known);

}  // namespace jrjc::cli

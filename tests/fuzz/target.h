#pragma once

// A fuzz target is a source file that defines `read_input`. libFuzzer calls it through entry.cpp, and the
// tests through replay.cpp.

#include <filesystem>
#include <string>
#include <string_view>

namespace jrjc::fuzz {

/// Throws InputError to refuse the input. Any other exception is a finding.
void read_input(std::string_view input);

/// Writes a file into a folder that lasts as long as the process.
std::filesystem::path scratch_file(const std::string& name, std::string_view content);

/// Makes a finding of a promise that is not kept.
void require(bool holds, const char* promise);

}  // namespace jrjc::fuzz

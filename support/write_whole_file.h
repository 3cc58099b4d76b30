#pragma once

#include <filesystem>
#include <string_view>

namespace jrjc {

/// A failure leaves what was there before, unless that is a stream. Throws RunError.
void write_whole_file(const std::filesystem::path& path, std::string_view content);

}  // namespace jrjc

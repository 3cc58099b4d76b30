#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace jrjc {

class File;

/// A failure leaves what was there before, unless that is a stream. Throws RunError.
void write_whole_file(const std::filesystem::path& path, std::string_view content);
/// The same, with what `write` appends.
void write_whole_file(const std::filesystem::path& path, const std::function<void(File&)>& write);

}  // namespace jrjc

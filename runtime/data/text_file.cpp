#include "runtime/data/text_file.h"

#include <fmt/format.h>
#include <zlib.h>
#include <array>
#include <cerrno>
#include <string>
#include <system_error>

#include "jrjc/error.h"
#include "support/memory.h"

namespace jrjc {

class TextFile::Buffer : public std::streambuf {
 public:
  explicit Buffer(const std::filesystem::path& path) : name_(path.string()) {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
      refuse("this is a folder, not a file");
    file_.reset(gzopen(path.c_str(), "rbe"));
    if (!file_) refuse("cannot open the file: " + std::generic_category().message(errno));
    fill();
    constexpr std::string_view byte_order_mark = "\uFEFF";
    if (unread().starts_with(byte_order_mark)) gbump(byte_order_mark.size());
  }

  [[nodiscard]] std::string_view unread() const { return {gptr(), egptr()}; }

 private:
  int_type underflow() override { return fill() ? traits_type::to_int_type(*gptr()) : traits_type::eof(); }

  bool fill() {
    const int count = gzread(file_.get(), bytes_.data(), static_cast<unsigned>(bytes_.size()));
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (code == Z_ERRNO) refuse("cannot read the file: " + std::generic_category().message(errno));
    if (code != Z_OK) refuse("the compressed file is damaged or cut short");
    // Whoever reads keeps what it reads, and a small file can expand to more than there is room for.
    if (++fills_ % fills_between_checks == 0 && !has_spare_memory()) refuse("the data do not fit in memory");
    setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
    return count > 0;
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(fmt::format("{}: {}", name_, reason));
  }

  static constexpr std::size_t fills_between_checks = 16;

  std::string name_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_{nullptr, gzclose};
  std::array<char, 1 << 16> bytes_;
  std::size_t fills_ = 0;
};

TextFile::TextFile(const std::filesystem::path& path)
    : std::istream(nullptr), buffer_(std::make_unique<Buffer>(path)) {
  rdbuf(buffer_.get());
  // Otherwise the stream would swallow what its buffer throws.
  exceptions(badbit);
}

TextFile::~TextFile() = default;

std::string_view TextFile::head() const { return buffer_->unread(); }

}  // namespace jrjc

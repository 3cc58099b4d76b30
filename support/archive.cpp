#include "support/archive.h"

#include "jrjc/error.h"

namespace jrjc {

void Archive::require(bool consistent) const {
  if (loading_ && !consistent) throw InputError("the saved state is cut short or does not fit this run");
}

void Archive::raw(void* data, std::size_t size) {
  if (size == 0) return;
  if (!loading_) {
    saved_.append(static_cast<const char*>(data), size);
    return;
  }
  require(size <= unread_.size());
  unread_.remove_prefix(unread_.copy(static_cast<char*>(data), size));
}

std::size_t Archive::length(std::size_t size, std::size_t least_element_bytes) {
  std::uint64_t count = size;
  item(count);
  require(count <= unread_.size() / least_element_bytes);
  return count;
}

void Archive::item(bool& value) {
  std::uint8_t byte = value ? 1 : 0;
  item(byte);
  value = byte != 0;
}

void Archive::item(std::int64_t& count) {
  constexpr std::int64_t greatest = std::int64_t{1} << 56;
  raw(&count, sizeof count);
  require(count >= -greatest && count <= greatest);
}

void Archive::item(std::string& text) {
  text.resize(length(text.size(), 1));
  raw(text.data(), text.size());
}

void Archive::item(Random& random) {
  std::uint64_t position = random.position();
  item(position);
  if (loading_) random.seek(position);
}

}  // namespace jrjc

#include "runtime/model/working_memory.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace jrjc {
namespace {

constexpr std::int64_t element_bytes = 8;
/// In elements: the widest vector that generated code keeps in memory.
constexpr std::int64_t alignment = 32;

std::int64_t most_elements() {
  static const std::int64_t most = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2 / element_bytes;
  return most;
}

}  // namespace

void WorkingMemory::Free::operator()(void* block) const { std::free(block); }

bool WorkingMemory::grow(abi::Buffer& buffer, std::int64_t count, std::int64_t kept) {
  if (count < 0 || count > ir::max_elements) return false;
  const std::int64_t wanted =
      std::max(count, std::min(buffer.capacity + buffer.capacity / 2, ir::max_elements));
  const std::int64_t capacity = (wanted / alignment + 1) * alignment;
  if (elements_ + capacity > most_elements()) return false;
  std::unique_ptr<void, Free> block(
      std::aligned_alloc(alignment * element_bytes, static_cast<std::size_t>(capacity * element_bytes)));
  if (!block) return false;
  void* data = block.get();
  blocks_.emplace(data, std::move(block));
  if (kept > 0) std::memcpy(data, buffer.data, static_cast<std::size_t>(kept * element_bytes));
  blocks_.erase(buffer.data);
  elements_ += capacity - buffer.capacity;
  buffer.data = data;
  // The padding must not let a count past the limit skip this function.
  buffer.capacity = std::min(capacity, ir::max_elements);
  return true;
}

void WorkingMemory::make_frame(abi::Buffer& frame, std::int64_t count) {
  frame.data = frames_.emplace_back(count).data();
}

double* WorkingMemory::take(std::int64_t count) {
  if (taken_ == scratch_.size()) scratch_.emplace_back();
  abi::Buffer& buffer = scratch_[taken_++];
  if (count >= buffer.capacity && !grow(buffer, count, 0)) throw std::bad_alloc();
  return static_cast<double*>(buffer.data);
}

}  // namespace jrjc

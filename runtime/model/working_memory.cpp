#include "runtime/model/working_memory.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

#include "support/memory.h"

namespace jrjc {
namespace {

constexpr std::int64_t element_bytes = 8;
/// In elements: the widest vector that generated code keeps in memory.
constexpr std::int64_t alignment = 32;

/// All models and chains draw on the memory of one process.
constinit std::atomic<std::int64_t> bytes_in_use = 0;

}  // namespace

void WorkingMemory::Free::operator()(void* block) const {
  std::free(block);
  bytes_in_use -= bytes;
}

bool WorkingMemory::grow(abi::Buffer& buffer, std::int64_t count, std::int64_t kept) {
  if (count < 0 || count > ir::max_elements) return false;
  const std::int64_t wanted =
      std::max(count, std::min(buffer.capacity + buffer.capacity / 2, ir::max_elements));
  const std::int64_t capacity = (wanted / alignment + 1) * alignment;
  const std::int64_t bytes = capacity * element_bytes;
  const bool fits = static_cast<std::uint64_t>(bytes_in_use += bytes) <= memory_limit() / 2;
  std::unique_ptr<void, Free> block(
      fits ? std::aligned_alloc(alignment * element_bytes, static_cast<std::size_t>(bytes)) : nullptr,
      {bytes});
  if (!block) {
    bytes_in_use -= bytes;
    return false;
  }
  void* data = block.get();
  prefer_huge_pages(data, static_cast<std::size_t>(bytes));
  blocks_.emplace(data, std::move(block));
  if (kept > 0) std::memcpy(data, buffer.data, static_cast<std::size_t>(kept * element_bytes));
  blocks_.erase(buffer.data);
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

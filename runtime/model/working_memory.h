#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "compiler/codegen/abi.h"

namespace jrjc {

/// The memory of one thread's compiled code. Nothing is given back before the end, except a block that a
/// larger one replaces.
class WorkingMemory : public native::Scratch {
 public:
  WorkingMemory() = default;
  WorkingMemory(const WorkingMemory&) = delete;
  WorkingMemory& operator=(const WorkingMemory&) = delete;

  /// Returns false if the buffer would be past `ir::max_elements`, or the working memory of all threads
  /// past half of `memory_limit`.
  bool grow(abi::Buffer& buffer, std::int64_t count, std::int64_t kept);
  void make_frame(abi::Buffer& frame, std::int64_t count);

  double* take(std::int64_t count) override;
  /// What `take` has handed out, to be returned to with `release`.
  [[nodiscard]] std::size_t taken() const { return taken_; }
  void release(std::size_t mark) { taken_ = mark; }

 private:
  struct Free {
    std::int64_t bytes;
    void operator()(void* block) const;
  };

  std::unordered_map<void*, std::unique_ptr<void, Free>> blocks_;
  std::vector<std::vector<abi::Buffer>> frames_;
  std::vector<abi::Buffer> scratch_;
  std::size_t taken_ = 0;
};

}  // namespace jrjc

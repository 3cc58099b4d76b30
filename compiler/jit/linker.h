#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/codegen/abi.h"

namespace jrjc::jit {

/// Object files, linked into this process. Their code lives as long as this does.
class LinkedCode {
 public:
  /// With `is_unwindable`, a thread that ends in a callback can unwind through the code. That slows every
  /// exception in the process a little, so it is for code that has callbacks.
  explicit LinkedCode(const std::vector<std::string>& objects, bool is_unwindable = false);
  ~LinkedCode();

  [[nodiscard]] abi::Function find(const std::string& name) const;

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace jrjc::jit

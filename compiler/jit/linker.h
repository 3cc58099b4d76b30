#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/codegen/abi.h"

namespace jrjc::jit {

/// Object files, linked into this process. Their code lives as long as this does.
class LinkedCode {
 public:
  explicit LinkedCode(const std::vector<std::string>& objects);
  ~LinkedCode();

  [[nodiscard]] abi::Function find(const std::string& name) const;

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace jrjc::jit

#pragma once

// The handles that more than one file of the C API reads.

#include <atomic>
#include <memory>

#include "jrjc/sample.h"
#include "runtime/capi/barrier.h"

struct jrjc_data {
  jrjc::Data values;
};

struct jrjc_environment {
  std::vector<std::filesystem::path> include_paths;
  std::vector<jrjc::HostFunction> functions;
};

struct jrjc_program {
  jrjc::Program program;
};

struct jrjc_options {
  jrjc::SampleOptions controls;
  jrjc::Callbacks callbacks;
  /// Keeps alive what `callbacks.cancel` points to.
  std::shared_ptr<const std::atomic<bool>> cancel;
};

struct jrjc_target {
  jrjc::Target target;
};

namespace jrjc::capi {

/// For an argument that may be null.
template <class Handle>
const Handle& or_default(const Handle* handle) {
  static const Handle standard{};
  return handle != nullptr ? *handle : standard;
}

}  // namespace jrjc::capi

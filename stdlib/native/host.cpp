#include "stdlib/native/host.h"

namespace jrjc::native {
namespace {

const char* without_host(const BlockCall& /*call*/) { return "only a running model can call its host"; }

}  // namespace

const BlockFunction host_shape{1, without_host, nullptr};
const BlockFunction shares{0, without_host, nullptr};
const BlockFunction host_value{1, without_host, [](const BlockCall& /*call*/) {}};

}  // namespace jrjc::native

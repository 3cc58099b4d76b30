#pragma once

#include <memory>
#include <string>

#include "jrjc/target.h"
#include "runtime/model/model.h"

namespace jrjc {

/// `where` starts its messages. Throws InputError if `model` is incomplete.
std::shared_ptr<const Model> wrap_host_model(HostModel model, std::string where);

}  // namespace jrjc

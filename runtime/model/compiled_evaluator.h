#pragma once

#include "runtime/model/model.h"

namespace jrjc {

class JitModel;

std::unique_ptr<Evaluator> make_compiled_evaluator(std::shared_ptr<const JitModel> model);

}  // namespace jrjc

#pragma once

#include "runtime/model/model.h"

namespace jrjc {

class CompiledModel;

std::unique_ptr<Evaluator> make_compiled_evaluator(std::shared_ptr<const CompiledModel> model);

}  // namespace jrjc

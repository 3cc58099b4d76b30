#pragma once

#include "runtime/model/model.h"

namespace jrjc {

class BoundModel;

std::unique_ptr<Evaluator> make_compiled_evaluator(std::shared_ptr<const BoundModel> model);

}  // namespace jrjc

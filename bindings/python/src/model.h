#pragma once

#include <nanobind/nanobind.h>

namespace jrjc::python {

/// Adds the class `Model`, whose methods take any number of threads at once.
void bind_model(nanobind::module_& module);

}  // namespace jrjc::python

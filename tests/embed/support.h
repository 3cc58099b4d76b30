#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "jrjc/compiled_model.h"
#include "jrjc/error.h"

namespace jrjc::test {

using Numbers = std::vector<double>;

inline Workspace workspace_of(const std::string& source, const std::vector<HostFunction>& functions = {},
                              const Data& data = {}, const CompileOptions& options = {.cache = false}) {
  return CompiledModel(Program::from_source(source, "m.stan", {}, functions), data, options).make_workspace();
}

/// The log density, then the gradient.
inline Numbers evaluated(Workspace& workspace, const Numbers& point) {
  Numbers result(1 + point.size());
  result[0] = workspace.log_density_gradient(point, std::span(result).subspan(1));
  return result;
}

inline void check_close(const Numbers& found, const Numbers& expected) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    CHECK(found[i] == doctest::Approx(expected[i]).epsilon(1e-11));
}

template <class Failure = InputError>
void check_refused(const std::function<void()>& action, const std::string& words) {
  CHECK_THROWS_WITH_AS(action(), doctest::Contains(words.c_str()), Failure);
}

}  // namespace jrjc::test

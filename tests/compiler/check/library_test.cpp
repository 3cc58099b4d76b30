#include "compiler/check/library.h"

#include <doctest/doctest.h>

TEST_CASE("every definition of the library parses and checks") {
  std::string errors;
  for (const std::string& error : jrjc::check_library()) errors += error + "\n";
  CHECK_MESSAGE(errors.empty(), errors);
}

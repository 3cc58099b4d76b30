#include "compiler/ir/verify.h"

#include <doctest/doctest.h>

#include "compiler/ir/builder.h"
#include "jrjc/error.h"

namespace jrjc::ir {
namespace {

TEST_CASE("the verifier refuses operands that are out of scope or of the wrong kind") {
  Module module;
  Function function;
  Builder builder(module, function, function.body);
  const Value buffer = function.add_parameter(Kind::RealBuffer);
  Value inner = none;
  builder.loop(builder.integer(10), [&](Value index) {
    inner = builder.load(buffer, index);
    builder.emit(Op::AddTarget, Kind::Void, {inner});
  });
  CHECK_NOTHROW(verify(module, function, "building"));

  SUBCASE("scope") { builder.emit(Op::AddTarget, Kind::Void, {inner}); }
  SUBCASE("kind") { builder.emit(Op::AddTarget, Kind::Void, {builder.integer(1)}); }
  CHECK_THROWS_AS(verify(module, function, "building"), InternalError);
}

}  // namespace
}  // namespace jrjc::ir

#include "runtime/spaces/constraints.h"

#include "jrjc/compiled_model.h"
#include "tests/family/support.h"

namespace jrjc::test {
namespace {

TEST_CASE("entries are the values that a compiled model gives, with its Jacobian") {
  for (const auto& [type, kind] : {std::pair("simplex", Entries::Weights),
                                   {"ordered", Entries::Ascending},
                                   {"positive_ordered", Entries::AscendingLogs},
                                   {"sum_to_zero_vector", Entries::Centred}}) {
    const std::string source = "parameters { " + std::string(type) + "[4] x; }";
    CAPTURE(source);
    const CompiledModel model(Program::from_source(source), {});
    Workspace workspace = model.make_workspace();
    std::vector<double> point{0.3, -1.2, 0.7, 2}, values(4), entries, coordinates;
    point.resize(model.dimension());
    workspace.constrain(point, values);
    double log_jacobian = workspace.log_density(point);
    for (double& value : values) {
      if (kind == Entries::AscendingLogs) log_jacobian -= value = std::log(value);
    }
    CHECK(decode(kind, point, entries) == doctest::Approx(log_jacobian));
    CHECK(encode(kind, values, coordinates) == doctest::Approx(log_jacobian));
    for (std::size_t i = 0; i < values.size(); ++i) CHECK(entries.at(i) == doctest::Approx(values[i]));
    for (std::size_t i = 0; i < point.size(); ++i) CHECK(coordinates.at(i) == doctest::Approx(point[i]));
  }
}

}  // namespace
}  // namespace jrjc::test

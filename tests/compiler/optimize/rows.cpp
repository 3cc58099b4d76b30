#include "tests/compiler/optimize/rows.h"

#include <sstream>

#include "compiler/check/check.h"
#include "runtime/data/data_set.h"
#include "support/random.h"

namespace jrjc::testing {

RowTable::RowTable(std::size_t rows, std::size_t groups) : groups(groups) {
  Random random(1, 0);
  for (std::size_t row = 0; row < rows; ++row) {
    x.push_back(random.normal());
    y.push_back(1 + 2 * x.back() + random.normal());
    w.push_back(0.5 + random.uniform());
    g.push_back(1 + random.index(groups));
    z.push_back(random.index(2));
    c.push_back(random.index(20));
  }
}

std::string RowTable::json() const {
  return fmt::format(R"({{"N":{},"J":{},"x":{},"y":{},"w":{},"g":{},"z":{},"c":{}}})", x.size(), groups, x, y,
                     w, g, z, c);
}

std::string program_over_rows(const std::string& statements) {
  return "data { int N, J; vector[N] x, y, w; array[N] int g, z, c; }\n"
         "parameters { real a, b; real<lower=0> s; vector[J] u; }\n"
         "model {" +
         statements + "}\n";
}

std::string gradient_code(const std::string& statements, const RowTable& table, ModelOptions options,
                          CodeForm form) {
  options.value = options.draws = options.cache = false;
  DataSet data;
  data.add_json_text(table.json(), "rows.json");
  std::string code =
      emit_model(*check_source({"rows.stan", program_over_rows(statements)}), data, options, form);
  if (form != CodeForm::Ir) return code;
  const std::size_t start = code.find("function density.gradient");
  return code.substr(start, code.find("\nfunction", start) - start);
}

std::size_t runs_of(const std::string& ir, const std::string& operation) {
  std::vector<std::size_t> repeats = {1};
  std::size_t total = 0;
  std::istringstream lines(ir);
  for (std::string line; std::getline(lines, line);) {
    if (line.find('}') != std::string::npos) repeats.pop_back();
    if (line.find(" " + operation + " ") != std::string::npos) total += repeats.back();
    if (!line.ends_with('{')) continue;
    const bool is_loop = line.find("= for ") != std::string::npos;
    repeats.push_back(repeats.back() *
                      (is_loop ? std::stoul(line.substr(line.rfind(' ', line.size() - 3))) : 1));
  }
  return total;
}

}  // namespace jrjc::testing

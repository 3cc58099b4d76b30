#include "tests/compiler/random/random_program.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <sstream>

#include "tests/compiler/random/grammar.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

const std::string folder = "tests/compiler/random/";

std::size_t one_of(Random& random, const std::vector<std::size_t>& choices) {
  return choices[random.index(choices.size())];
}

/// `count` numbers as a JSON list.
std::string list_of(std::size_t count, const std::function<double(std::size_t)>& element) {
  std::vector<double> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) values.push_back(std::round(1000 * element(i)) / 1000);
  return fmt::format("[{}]", fmt::join(values, ","));
}

/// The members of the data's object. Covariates are continuous or take few values, so that rows repeat; the
/// design may be singular; groups may be sorted or empty.
std::string make_data(Random& random, std::size_t rows, std::size_t groups, std::size_t columns) {
  const auto below = [&](std::size_t limit) { return static_cast<double>(random.index(limit)); };
  const bool is_coarse = random.index(2) == 0;
  const bool is_sorted = random.index(2) == 0;
  const bool is_singular = random.index(4) == 0;
  const auto covariate = [&](std::size_t /*row*/) { return is_coarse ? below(3) - 1 : random.normal(); };
  const auto group = [&](std::size_t row) {
    return 1 + static_cast<double>(is_sorted ? row * groups / rows : random.index(groups));
  };
  std::vector<std::string> design;
  design.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row)
    design.push_back(
        list_of(columns, [&](std::size_t k) { return is_singular && k < 2 ? 1 : covariate(k); }));
  std::vector<double> shuffle(rows);
  std::iota(shuffle.begin(), shuffle.end(), 1);
  for (std::size_t i = rows; i > 1; --i) std::swap(shuffle[i - 1], shuffle[random.index(i)]);

  std::string text =
      fmt::format(R"("N":{},"J":{},"C":{},"E":0,"X":[{}])", rows, groups, columns, fmt::join(design, ","));
  const auto add = [&](std::string_view name, const std::function<double(std::size_t)>& element) {
    text += fmt::format(",\n\"{}\":{}", name, list_of(rows, element));
  };
  add("x", covariate);
  add("y", [&](std::size_t) { return random.normal(); });
  add("w", [&](std::size_t) { return 0.5 + (is_coarse ? below(2) : random.uniform()); });
  add("g", group);
  add("h", [&](std::size_t) { return 1 + below(columns); });
  add("shuffle", [&](std::size_t row) { return shuffle[row]; });
  add("z", [&](std::size_t) { return below(2); });
  add("counts", [&](std::size_t) { return below(5); });
  add("trials", [&](std::size_t) { return 4 + below(3); });
  return text;
}

Member make_member(Random& random, std::size_t columns) {
  std::vector<std::int64_t> active;
  for (std::size_t column = 1; column <= columns; ++column) {
    if (random.index(3) != 0) active.push_back(static_cast<std::int64_t>(column));
  }
  return {{"K", {std::ssize(active)}}, {"active", active}};
}

}  // namespace

std::string RandomProgram::text() const {
  std::string body;
  for (const std::string& statement : derivations) body += "  " + statement + "\n";
  if (!derivations.empty()) body += "}\nmodel {\n";
  for (const std::string& statement : statements) body += "  " + statement + "\n";
  body.pop_back();

  std::vector<std::string> lines;
  std::istringstream stream(skeleton.substr(skeleton.find('\n') + 1));
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  std::set<std::string> used = words_of(body);
  std::string text;
  for (; !lines.empty(); lines.pop_back()) {
    const std::size_t comment = lines.back().find("  // ");
    if (comment != std::string::npos && !used.contains(lines.back().substr(comment + 5))) continue;
    const std::string line = lines.back().substr(0, comment);
    used.merge(words_of(line));
    text.insert(0, line + "\n");
  }
  return replaced(replaced(text, "OPEN", derivations.empty() ? "model {" : "transformed parameters {"),
                  "STATEMENTS", body);
}

RandomProgram make_random_program(std::uint64_t seed) {
  Random random(seed, 0);
  const std::size_t rows =
      one_of(random, {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65, 100, 257, 1030});
  const std::size_t groups = one_of(random, {1, 2, 3, 4, 5, 8, 9, 17, 40});
  const std::size_t columns = one_of(random, {1, 2, 2, 3, 3, 4, 5, 8, 9});
  RandomProgram program{.data = make_data(random, rows, groups, columns)};
  RandomGrammar::Surroundings around{
      .sizes = {{"N", rows}, {"J", groups}, {"C", columns}, {"K", columns}, {"E", 0}}};
  if (random.index(4) == 0) {
    program.members = {make_member(random, columns), make_member(random, columns)};
    around.unknown = "K";
  } else {
    const std::vector<std::int64_t> active = make_member(random, columns).at("active");
    program.data += fmt::format(",\n\"K\":{},\"active\":[{}]", active.size(), fmt::join(active, ","));
    around.sizes["K"] = active.size();
  }
  program.data = "{" + program.data + "}\n";

  RandomGrammar grammar(read_text(folder + "rules.txt"), random);
  program.skeleton = grammar.expand(read_text(folder + "skeleton.stan"), around).value();
  const auto add = [&](std::vector<std::string>& list, std::string_view rule, std::size_t count) {
    while (list.size() < count) list.push_back(grammar.expand(rule, around).value());
  };
  if (random.index(4) != 0) {
    add(program.statements, "`statement`", 2 + random.index(4));
    return program;
  }
  add(program.statements, "`term`", 1 + random.index(3));
  around.has_target = false;
  add(program.derivations, "`statement`", random.index(4));
  return program;
}

}  // namespace jrjc::testing

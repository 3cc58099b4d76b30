#include "tests/compiler/random/grammar.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

constexpr int deepest_nesting = 2;
constexpr std::size_t most_repeats = 12000;

/// The first word, and the rest.
std::pair<std::string, std::string> split(std::string_view text) {
  const std::size_t space = text.find(' ');
  if (space == std::string_view::npos) return {std::string(text), ""};
  return {std::string(text.substr(0, space)), std::string(text.substr(space + 1))};
}

std::optional<std::string> provided(bool condition) {
  return condition ? std::optional<std::string>("") : std::nullopt;
}

}  // namespace

RandomGrammar::RandomGrammar(const std::string& rules, Random& random) : random_(random) {
  std::istringstream lines(rules);
  std::string name;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  ")) {
      const auto [weight, text] = split(line.substr(2));
      rules_[name].push_back({std::stoul(weight), text});
    } else if (line.ends_with(':')) {
      name = line.substr(0, line.size() - 1);
    }
  }
}

std::optional<std::string> RandomGrammar::expand(std::string_view text, Surroundings around) {
  std::string result;
  for (std::size_t open = 0; (open = text.find('`')) != std::string_view::npos;) {
    const std::size_t close = text.find('`', open + 1);
    const auto [name, argument] = split(text.substr(open + 1, close - open - 1));
    const auto part = expand_part(name, argument, around);
    if (!part) return std::nullopt;
    result.append(text.substr(0, open)).append(*part);
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

std::optional<std::string> RandomGrammar::expand_part(const std::string& name, const std::string& argument,
                                                      Surroundings& around) {
  // The last digit keeps a constant from being equal to a datum.
  if (name == "number") return fmt::format("{:.3f}7", 2 * random_.uniform() - 1);
  if (name == "target") return provided(around.has_target);
  if (name == "let") {
    around.indices.insert(split(argument));
    return "";
  }
  if (name == "bound") {
    const std::size_t count = around.indices.count(argument);
    if (count == 0) return std::nullopt;
    const std::string& index =
        std::next(around.indices.lower_bound(argument), static_cast<std::ptrdiff_t>(random_.index(count)))
            ->second;
    return index.find(' ') == std::string::npos ? index : "(" + index + ")";
  }
  if (name == "over") {
    around.repeats *= std::max<std::size_t>(around.sizes.at(argument), 1);
    return provided(around.repeats <= most_repeats);
  }
  if (name == "some" || name == "constant") {
    if (argument == around.unknown || around.sizes.at(argument) == 0) return std::nullopt;
    return name == "some" ? "" : std::to_string(1 + random_.index(around.sizes.at(argument)));
  }
  return expand_rule(name, argument, around);
}

std::optional<std::string> RandomGrammar::expand_rule(const std::string& name, const std::string& argument,
                                                      Surroundings around) {
  std::vector<Alternative> open = rules_.at(name);
  if (const auto special = rules_.find(name + " " + argument); special != rules_.end())
    open.insert(open.end(), special->second.begin(), special->second.end());
  if (++around.nesting[name] > deepest_nesting) open.resize(1);
  if (around.nesting[name] > 2 * deepest_nesting) return std::nullopt;
  while (!open.empty()) {
    std::size_t total = 0;
    for (const Alternative& alternative : open) total += alternative.weight;
    auto chosen = open.begin();
    for (std::size_t rest = random_.index(total); rest >= chosen->weight; ++chosen) rest -= chosen->weight;
    const std::string text = replaced(replaced(chosen->text, "@", argument), "#", std::to_string(++serial_));
    if (auto result = expand(text, around)) return result;
    open.erase(chosen);
  }
  return std::nullopt;
}

}  // namespace jrjc::testing

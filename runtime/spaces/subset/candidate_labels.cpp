#include "runtime/spaces/subset/candidate_labels.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "compiler/syntax/walk.h"
#include "jrjc/error.h"
#include "runtime/data/bound_value.h"
#include "support/ascii.h"

namespace jrjc::family {
namespace {

/// A variable, and 0 for its rows or 1 for its columns.
using Axis = std::pair<std::string, std::size_t>;

bool is_name(const ast::Expression& expression, const std::string& name) {
  const auto* node = std::get_if<ast::Name>(&expression.node);
  return node != nullptr && node->name == name;
}

/// Finds the axes that the program subscripts with `indices` or one of its elements, as in `X[:, active]`.
void find_subscripted(const ast::Expression& expression, const std::string& indices, std::set<Axis>& axes) {
  const auto* indexed = std::get_if<ast::Indexed>(&expression.node);
  const auto* base = indexed != nullptr ? std::get_if<ast::Name>(&indexed->base->node) : nullptr;
  for (std::size_t axis = 0; base != nullptr && axis < indexed->subscripts.size(); ++axis) {
    const ast::Subscript& subscript = indexed->subscripts[axis];
    if (subscript.is_range) continue;
    const auto* element = std::get_if<ast::Indexed>(&subscript.lower->node);
    if (is_name(element != nullptr ? *element->base : *subscript.lower, indices))
      axes.emplace(base->name, axis);
  }
}

void find_subscripted(const ast::Statement& statement, const std::string& indices, std::set<Axis>& axes) {
  const auto in_expression = [&](const ast::Expression& whole) {
    ast::for_each_expression(whole,
                             [&](const ast::Expression& part) { find_subscripted(part, indices, axes); });
  };
  const auto in_child = [&](const ast::Box<ast::Statement>& child) {
    if (child) find_subscripted(*child, indices, axes);
  };
  std::visit(
      [&]<class Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, ast::Declaration>) {
          if (node.initial) in_expression(*node.initial);
        } else if constexpr (std::is_same_v<Node, ast::Assignment> || std::is_same_v<Node, ast::Increment>) {
          in_expression(node.value);
        } else if constexpr (std::is_same_v<Node, ast::Tilde>) {
          in_expression(node.density);
        } else if constexpr (std::is_same_v<Node, ast::Block>) {
          for (const ast::Statement& child : node.statements) find_subscripted(child, indices, axes);
        } else if constexpr (std::is_same_v<Node, ast::If>) {
          in_child(node.then_branch);
          in_child(node.else_branch);
        } else if constexpr (requires { node.body; }) {
          in_child(node.body);
        }
      },
      statement.node);
}

/// Without case and punctuation, which R and spreadsheets change.
std::string folded(std::string_view name) {
  std::string letters;
  for (const char byte : name) {
    if (is_alphanumeric(byte) || static_cast<unsigned char>(byte) >= 0x80) letters += to_lower(byte);
  }
  return letters;
}

/// Where each candidate is among `labels`: by its very name, or else by a name like it that only one has.
std::vector<std::optional<std::size_t>> positions_of(std::span<const std::string> candidates,
                                                     std::span<const std::string> labels) {
  std::multimap<std::string, std::size_t> same, alike, rivals;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    same.emplace(labels[i], i);
    alike.emplace(folded(labels[i]), i);
  }
  for (const std::string& candidate : candidates) rivals.emplace(folded(candidate), 0);
  std::vector<std::optional<std::size_t>> positions;
  for (const std::string& candidate : candidates) {
    const std::string key = folded(candidate);
    auto& position = positions.emplace_back();
    if (same.count(candidate) == 1) {
      position = same.find(candidate)->second;
    } else if (alike.count(key) == 1 && rivals.count(key) == 1) {
      position = alike.find(key)->second;
    }
  }
  return positions;
}

/// With `is_exact`, a candidate must be at its own position. Otherwise the program may skip some, such as an
/// intercept, and only the order is known.
void check_axis(std::span<const std::string> candidates, std::span<const std::string> labels, bool is_exact,
                const Axis& axis, const std::string& origin) {
  const std::string_view what = axis.second == 0 ? "row" : "column";
  const auto refuse = [&](const std::string& finding) {
    throw InputError(fmt::format(
        "{}: {}. The program reads {} by position, so list the candidates in the order of its {}s", origin,
        finding, axis.first, what));
  };
  const auto positions = positions_of(candidates, labels);
  std::optional<std::size_t> previous;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (!positions[i] || candidates[i].empty()) continue;
    if (is_exact && *positions[i] != i) {
      refuse(fmt::format("{} is candidate {}, but {} {}", quoted_text(candidates[i]), i + 1, what,
                         *positions[i] + 1));
    }
    if (previous && *positions[i] < *positions[*previous]) {
      refuse(fmt::format("the {} {} comes before {}, but the candidates are listed the other way round", what,
                         quoted_text(candidates[i]), quoted_text(candidates[*previous])));
    }
    previous = i;
  }
}

}  // namespace

void check_candidate_labels(const SubsetPrior& prior, const std::string& indices, const ast::Program& program,
                            const DataSet& data) {
  // The name of each position that is a candidate by itself.
  std::vector<std::string> candidates(std::ranges::max(prior.positions) + 1);
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    const std::span<const std::size_t> positions = prior.positions_of(candidate);
    if (positions.size() == 1) candidates[positions[0]] = prior.names[candidate];
  }
  // Candidates that were only counted are named by their positions.
  if (std::ranges::all_of(candidates,
                          [](const std::string& name) { return std::ranges::all_of(name, is_digit); }))
    return;
  std::set<Axis> subscripted;
  for (const auto* block : {&program.transformed_data, &program.transformed_parameters, &program.model,
                            &program.generated_quantities}) {
    for (const ast::Statement& statement : *block) find_subscripted(statement, indices, subscripted);
  }
  for (const ast::Statement& statement : program.data) {
    const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
    const BoundValue* value = declaration != nullptr ? data.value_of(declaration->name) : nullptr;
    if (value == nullptr) continue;
    for (std::size_t index = 0; const std::vector<std::string>& labels : value->labels()) {
      const Axis axis{declaration->name, index++};
      check_axis(candidates, labels, labels.size() == candidates.size() || subscripted.contains(axis), axis,
                 value->origin());
    }
  }
}

}  // namespace jrjc::family

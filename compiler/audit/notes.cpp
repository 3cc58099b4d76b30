#include "compiler/audit/notes.h"

#include <algorithm>

namespace jrjc::audit {
namespace {

constexpr int max_array_depth = 6;

}  // namespace

Notes::Notes(const std::shared_ptr<const CheckedProgram>& program, HostFunction note) {
  const Location location{program->sources().front(), 1, 1};
  const auto host = std::make_shared<const HostFunction>(std::move(note));
  const Type real{BaseType::Real};
  ast::Program tree;
  for (const BaseType base :
       {BaseType::Int, BaseType::Real, BaseType::Vector, BaseType::RowVector, BaseType::Matrix}) {
    for (int depth = 0; depth <= max_array_depth; ++depth) {
      tree.functions.push_back(
          {.name = "note",
           .result = real,
           .parameters = {{real, "tag"}, {{base, depth}, "values"}, {real, "copies"}, {real, "anchor"}},
           .body = ast::Statement{ast::Block(), location},
           .location = location,
           .host = host});
    }
  }
  declarations_ = trees::with_tree(program, std::move(tree), "");
}

ast::Expression Notes::call(int tag, ast::Expression values, ast::Expression copies,
                            ast::Expression anchor) const {
  const auto& overloads = declarations_->tree().functions;
  const auto overload = std::ranges::find(overloads, values.type,
                                          [](const ast::Function& each) { return each.parameters[1].type; });
  if (overload == overloads.end()) return anchor;
  const trees::Maker make{*declarations_, overload->location};
  return {ast::Call{.name = "note",
                    .arguments = {make.real(tag), std::move(values), std::move(copies), std::move(anchor)},
                    .callee = {&*overload}},
          make.location,
          {BaseType::Real}};
}

std::shared_ptr<const CheckedProgram> Notes::finish(ast::Program tree, const std::string& description) const {
  tree.functions.push_back(declarations_->tree().functions.front());
  return trees::with_tree(declarations_, std::move(tree), description);
}

bool is_elementwise_argument(const ast::Call& density, std::size_t position) {
  return density.callee.broadcast == ast::Broadcast::Sum &&
         rank(density.arguments[position].type) > rank(density.callee.function->parameters[position].type);
}

}  // namespace jrjc::audit

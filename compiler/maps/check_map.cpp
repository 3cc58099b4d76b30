// Each part of a map goes into the block whose rules it must obey:
//
//   transformed parameters { { source; statements; destination = values; } }
//   generated quantities { parameters; for each draw: its generator, its declaration, its log density }

#include "compiler/maps/check_map.h"

#include "compiler/check/check_tree.h"
#include "compiler/lower/syntax_queries.h"

namespace jrjc::maps {
namespace {

using ast::Expression;
using ast::Statement;

/// With sizes of zero, which nothing reads.
Statement declare(const std::string& name, const Type& type, const Location& location,
                  ast::Box<Expression> value = {}) {
  const Expression zero{ast::IntLiteral{0}, location};
  ast::SizedType sized{.base = type.base, .location = location};
  sized.array_sizes.assign(static_cast<std::size_t>(type.array_depth), zero);
  sized.sizes.assign(static_cast<std::size_t>(rank(type) - type.array_depth), zero);
  return {ast::Declaration{std::move(sized), name, std::move(value)}, location};
}

/// A statement that holds an expression of any type.
Statement hold(Expression expression) {
  const Location location = expression.location;
  return {ast::Message{ast::Message::Kind::Print, {std::move(expression)}}, location};
}

const Expression* held(const Statement& statement) {
  return &std::get<ast::Message>(statement.node).parts.front();
}

const Location& location_of(const Slot& slot, const Definition& definition) {
  return slot.draw ? slot.draw->declaration.type.location : definition.location;
}

void append_draw(const Slot& slot, const Location& location, std::vector<Statement>& block) {
  Expression generator = slot.draw->density;
  auto& call = std::get<ast::Call>(generator.node);
  call.name += "_rng";
  call.arguments.erase(call.arguments.begin());
  call.conditional = false;
  Expression log_density = slot.draw->density;
  std::get<ast::Call>(log_density.node).name += is_discrete(slot.type) ? "_lpmf" : "_lpdf";
  block.insert(
      block.end(),
      {hold(std::move(generator)), {slot.draw->declaration, location}, hold(std::move(log_density))});
}

std::vector<Statement> mapping_of(const Definition& definition) {
  std::vector<Statement> body;
  for (const Slot& slot : definition.source)
    body.push_back(declare(slot.name, slot.type, location_of(slot, definition)));
  std::ranges::move(syntax::parse_statements(definition.statements), std::back_inserter(body));
  for (const Slot& slot : definition.destination) {
    const auto given = definition.values.find(slot.name);
    Expression value = given != definition.values.end()
                           ? syntax::parse_expression(given->second)
                           : Expression{ast::Name{slot.name}, definition.location};
    const Location location = value.location;
    // No variable of the user's can have this name.
    body.push_back(declare("new " + slot.name, slot.type, location, std::move(value)));
  }
  return body;
}

}  // namespace

std::optional<Slot> read_draw(const syntax::Fragment& fragment) {
  std::optional<syntax::ParsedDraw> draw = syntax::parse_draw(fragment);
  if (!draw) return std::nullopt;
  const Type type = ast::unsized(draw->declaration.type);
  if (!type.is_scalar() && type != Type{BaseType::Vector}) return std::nullopt;
  const std::string name = draw->declaration.name;
  return Slot{name, type, std::move(draw), fragment.text};
}

bool CheckedMap::assigns(const std::string& name) const { return lower::assigns(statements, name); }

CheckedMap check_map(const Definition& definition, std::span<const HostFunction> functions) {
  syntax::ParsedProgram built = definition.functions;
  ast::Program& tree = built.tree;
  for (const std::string& name : definition.member_variables)
    tree.data.push_back(declare(name, {BaseType::Int}, definition.location));
  std::ranges::move(syntax::parse_data(definition.data), std::back_inserter(tree.data));
  tree.transformed_parameters.push_back({ast::Block{mapping_of(definition)}, definition.location});
  std::vector<std::size_t> draw_starts;
  for (const Slot& slot : definition.source) {
    if (slot.draw) {
      draw_starts.push_back(tree.generated_quantities.size());
      append_draw(slot, location_of(slot, definition), tree.generated_quantities);
    } else {
      tree.generated_quantities.push_back(declare(slot.name, slot.type, definition.location));
    }
  }

  CheckedMap map{check_tree(std::move(built), functions)};
  const ast::Program& checked = map.program->tree();
  const std::span body(std::get<ast::Block>(checked.transformed_parameters.front().node).statements);
  map.source = body.first(definition.source.size());
  map.destination = body.last(definition.destination.size());
  map.statements = body.subspan(map.source.size(), body.size() - map.source.size() - map.destination.size());
  for (const std::size_t start : draw_starts)
    map.draws.push_back(
        {held(checked.generated_quantities[start]), held(checked.generated_quantities[start + 2])});
  return map;
}

}  // namespace jrjc::maps

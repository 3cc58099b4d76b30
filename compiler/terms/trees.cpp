#include "compiler/terms/trees.h"

#include <algorithm>

#include "compiler/syntax/walk.h"

namespace jrjc::trees {
namespace {

class DerivedProgram final : public CheckedProgram {
 public:
  DerivedProgram(std::shared_ptr<const CheckedProgram> base, ast::Program tree,
                 const std::string& description)
      : base_(std::move(base)),
        tree_(std::move(tree)),
        sources_(base_->sources().begin(), base_->sources().end()) {
    if (!description.empty())
      sources_.push_back(std::make_shared<SourceFile>(SourceFile{"<" + description + ">", description}));
  }

  [[nodiscard]] const ast::Program& tree() const override { return tree_; }
  [[nodiscard]] std::span<const std::shared_ptr<const SourceFile>> sources() const override {
    return sources_;
  }
  [[nodiscard]] std::span<const std::string> warnings() const override { return base_->warnings(); }
  [[nodiscard]] Resolution library_function(std::string_view name,
                                            std::span<const Type> arguments) const override {
    return base_->library_function(name, arguments);
  }

 private:
  std::shared_ptr<const CheckedProgram> base_;
  ast::Program tree_;
  std::vector<std::shared_ptr<const SourceFile>> sources_;
};

using Update = std::function<void(Expression&)>;

void update_type(ast::SizedType& type, const Update& update) {
  std::ranges::for_each(type.array_sizes, update);
  std::ranges::for_each(type.sizes, update);
  for (ast::Box<Expression>* limit : {&type.lower, &type.upper, &type.offset, &type.multiplier}) {
    if (*limit) update(**limit);
  }
  for (ast::SizedType& slot : type.slots) update_type(slot, update);
}

void update_own_expressions(Statement& statement, const Update& update) {
  const auto boxes = [&](auto&... each) { ((each ? update(*each) : void()), ...); };
  const auto plain = [&](auto&... each) { (update(each), ...); };
  std::visit(
      [&]<class Node>(Node& node) {
        if constexpr (std::is_same_v<Node, ast::Declaration>) update_type(node.type, update);
        if constexpr (std::is_same_v<Node, ast::Declaration>) boxes(node.initial);
        if constexpr (std::is_same_v<Node, ast::Assignment>) plain(node.target, node.value);
        if constexpr (std::is_same_v<Node, ast::Increment>) plain(node.value);
        if constexpr (std::is_same_v<Node, ast::Tilde>) plain(node.density);
        if constexpr (std::is_same_v<Node, ast::Tilde>) boxes(node.lower, node.upper);
        if constexpr (std::is_same_v<Node, ast::CallStatement>) plain(node.call);
        if constexpr (requires { node.condition; }) plain(node.condition);
        if constexpr (std::is_same_v<Node, ast::For>) plain(node.lower, node.upper);
        if constexpr (std::is_same_v<Node, ast::ForEach>) plain(node.container);
        if constexpr (std::is_same_v<Node, ast::Return>) boxes(node.value);
        if constexpr (std::is_same_v<Node, ast::Message>) std::ranges::for_each(node.parts, update);
      },
      statement.node);
}

}  // namespace

std::shared_ptr<const CheckedProgram> with_tree(std::shared_ptr<const CheckedProgram> base, ast::Program tree,
                                                const std::string& description) {
  return std::make_shared<DerivedProgram>(std::move(base), std::move(tree), description);
}

Expression Maker::real(double value) const { return {ast::RealLiteral{value}, location, {BaseType::Real}}; }

Expression Maker::integer(std::int64_t value) const {
  return {ast::IntLiteral{value}, location, {BaseType::Int}};
}

Expression Maker::name(std::string text, Type type) const {
  return {ast::Name{std::move(text)}, location, std::move(type)};
}

Expression Maker::binary(ast::Operator op, Expression left, Expression right) const {
  const bool is_integer = op >= ast::Operator::Less || (is_discrete(left.type) && is_discrete(right.type));
  return {ast::Binary{op, std::move(left), std::move(right)},
          location,
          {is_integer ? BaseType::Int : BaseType::Real}};
}

Expression Maker::element(Expression base, Expression index) const {
  Type type = element_type(base.type);
  return {ast::Indexed{std::move(base), {{.lower = std::move(index)}}}, location, std::move(type)};
}

Expression Maker::call(const std::string& function, std::vector<Expression> arguments) const {
  std::vector<Type> types;
  std::ranges::transform(arguments, std::back_inserter(types), &Expression::type);
  const auto [callee, result] = program.library_function(function, types);
  return {ast::Call{.name = function, .arguments = std::move(arguments), .callee = callee}, location, result};
}

Statement Maker::declare(std::string variable, BaseType base, std::vector<Expression> sizes,
                         ast::Box<Expression> initial) const {
  return {ast::Declaration{{.base = base, .array_sizes = std::move(sizes), .location = location},
                           std::move(variable),
                           std::move(initial)},
          location};
}

Statement Maker::assign(Expression target, Expression value) const {
  return {ast::Assignment{.target = std::move(target), .value = std::move(value)}, location};
}

Statement Maker::add_to(const Expression& target, Expression value) const {
  return assign(target, binary(ast::Operator::Add, target, std::move(value)));
}

Statement Maker::increment(Expression value) const {
  return {ast::Increment{.value = std::move(value)}, location};
}

Statement Maker::block(Statements statements) const { return {ast::Block{std::move(statements)}, location}; }

Statement Maker::when(Expression condition, Statement then) const {
  return {ast::If{std::move(condition), std::move(then)}, location};
}

Statement Maker::for_each_scalar(Expression values, const std::string& variable,
                                 const std::function<Statement(Expression)>& body) const {
  if (values.type.is_scalar()) return body(std::move(values));
  const Type item = values.type.array_depth > 0 ? element_type(values.type) : Type{BaseType::Real};
  return {
      ast::ForEach{variable, std::move(values), for_each_scalar(name(variable, item), variable + "'", body)},
      location};
}

Type element_type(Type type) {
  if (type.array_depth > 0) {
    --type.array_depth;
  } else {
    type.base = type.base == BaseType::Matrix ? BaseType::RowVector : BaseType::Real;
  }
  return type;
}

void drop_constraints(ast::SizedType& type) {
  if (type.base == BaseType::Matrix && type.sizes.size() == 1)
    type.sizes.push_back(Expression(type.sizes[0]));
  type.constraint = ast::Constraint::None;
  type.lower = type.upper = type.offset = type.multiplier = ast::Box<Expression>();
  std::ranges::for_each(type.slots, drop_constraints);
}

void update_children(Statement& statement, const std::function<void(Statement&)>& update) {
  std::visit(
      [&]<class Node>(Node& node) {
        if constexpr (std::is_same_v<Node, ast::Block>) std::ranges::for_each(node.statements, update);
        if constexpr (requires { node.body; }) update(*node.body);
        if constexpr (std::is_same_v<Node, ast::If>) {
          update(*node.then_branch);
          if (node.else_branch) update(*node.else_branch);
        }
      },
      statement.node);
}

void for_each_nested(const Statement& statement, const std::function<void(const Statement&)>& visit) {
  visit(statement);
  update_children(const_cast<Statement&>(statement),
                  [&](Statement& child) { for_each_nested(child, visit); });
}

void update_expressions(Statement& statement, const Update& update) {
  update_own_expressions(statement, update);
  update_children(statement, [&](Statement& child) { update_expressions(child, update); });
}

void for_each_expression(const Statement& statement, const std::function<void(const Expression&)>& visit) {
  update_expressions(const_cast<Statement&>(statement),
                     [&](Expression& root) { ast::for_each_expression(root, visit); });
}

void update_declared_names(Statement& statement, const std::function<void(std::string&)>& update) {
  std::visit(
      [&]<class Node>(Node& node) {
        if constexpr (std::is_same_v<Node, ast::Declaration>) update(node.name);
        if constexpr (requires { node.variable; }) update(node.variable);
      },
      statement.node);
  update_children(statement, [&](Statement& child) { update_declared_names(child, update); });
}

void update_variables(Expression& expression, const std::function<void(Expression&, ast::Name&)>& update) {
  if (auto* name = std::get_if<ast::Name>(&expression.node); name != nullptr && name->function == nullptr)
    return update(expression, *name);
  ast::update_children(expression, [&](Expression& child) { update_variables(child, update); });
}

bool is_loop(const Statement& statement) {
  return std::visit([](const auto& node) { return requires { node.body; }; }, statement.node);
}

}  // namespace jrjc::trees

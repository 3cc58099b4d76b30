// The IR has no jumps. `break`, `continue` and `return` set cells, and what follows them runs under a branch.

#include <algorithm>
#include <array>

#include "compiler/lower/calls.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/statements.h"
#include "compiler/lower/storage.h"
#include "compiler/lower/syntax_queries.h"

namespace jrjc::lower {
namespace {

using Statements = std::span<const ast::Statement>;

/// Whether control leaves before the end of some statements, or else always fails.
enum class Leaves : std::uint8_t { Never, Maybe, Always, Fails };

class FlowLowering {
 public:
  explicit FlowLowering(Context& context) : c_(context), frame_(*context.frame) {}

  Leaves run(Statements statements) {
    while (!statements.empty()) {
      const ast::Statement& statement = statements.front();
      statements = statements.subspan(1);
      if (!frame_.site) c_.statement = statement.location;
      const Leaves leaves =
          std::visit([&](const auto& node) { return lower_node(node, statements); }, statement.node);
      if (leaves == Leaves::Never) continue;
      if (leaves != Leaves::Maybe || statements.empty()) return leaves;
      Leaves rest = Leaves::Never;
      const Value has_left = c_.load(frame_.loops.empty() ? frame_.returned : frame_.loops.back().skip);
      c_.branch(c_.equal(has_left, c_.integer(0)), [&] { rest = run(statements); });
      return rest >= Leaves::Always ? Leaves::Always : Leaves::Maybe;
    }
    return Leaves::Never;
  }

 private:
  Leaves run(const ast::Box<ast::Statement>& statement) {
    return statement ? run({&*statement, 1}) : Leaves::Never;
  }

  template <class Node>
  Leaves lower_node(const Node& node, Statements& following) {
    if constexpr (std::is_same_v<Node, ast::Declaration>) lower_declaration(c_, node, following);
    if constexpr (std::is_same_v<Node, ast::Assignment>) lower_assignment(c_, node);
    if constexpr (std::is_same_v<Node, ast::Increment>) lower_increment(c_, node);
    if constexpr (std::is_same_v<Node, ast::Tilde>) lower_tilde(c_, node);
    if constexpr (std::is_same_v<Node, ast::CallStatement>) lower(c_, node.call);
    return Leaves::Never;
  }

  Leaves lower_node(const ast::Message& node, Statements& /*following*/) {
    lower_message(c_, node, c_.statement);
    return node.kind == ast::Message::Kind::Print ? Leaves::Never : Leaves::Fails;
  }

  Leaves lower_node(const ast::Block& node, Statements& /*following*/) { return run(node.statements); }

  /// Where one branch always leaves, the following statements move into the other and need no cell.
  Leaves lower_node(const ast::If& node, Statements& following) {
    const Value condition = lower_scalar(c_, node.condition, ir::Kind::Bool);
    if (const auto known = c_.function.as_integer(condition))
      return run(*known != 0 ? node.then_branch : node.else_branch);
    std::array<ir::Block, 2> blocks;
    std::array<Leaves, 2> leaves{};
    c_.within(blocks[0], [&] { leaves[0] = run(node.then_branch); });
    c_.within(blocks[1], [&] { leaves[1] = run(node.else_branch); });
    for (std::size_t side = 0; side < 2; ++side) {
      if (leaves.at(side) != Leaves::Never || leaves.at(1 - side) != Leaves::Always) continue;
      c_.within(blocks.at(side), [&] { leaves.at(side) = run(std::exchange(following, {})); });
      break;
    }
    c_.branch(condition, std::move(blocks[0]), std::move(blocks[1]));
    if (leaves[0] == Leaves::Fails || leaves[1] == Leaves::Fails) return std::min(leaves[0], leaves[1]);
    return leaves[0] == leaves[1] ? leaves[0] : Leaves::Maybe;
  }

  Leaves lower_node(const ast::While& node, Statements& /*following*/) {
    return conditional_loop(
        *node.body, [&] { return lower_scalar(c_, node.condition, ir::Kind::Bool); }, [] {});
  }

  Leaves lower_node(const ast::For& node, Statements& /*following*/) {
    const Value first = lower_scalar(c_, node.lower, ir::Kind::Int);
    const auto count = [&] {
      return c_.add(c_.subtract(lower_scalar(c_, node.upper, ir::Kind::Int), first), c_.integer(1));
    };
    const auto bind = [&](Value index) {
      frame_.variables[node.variable] = make_scalar(c_, c_.add(index, first));
    };
    // Stan evaluates the upper end before each iteration.
    return may_change(node.upper, *node.body) ? stepped_loop(*node.body, count, bind)
                                              : counted_loop(*node.body, count(), bind);
  }

  Leaves lower_node(const ast::ForEach& node, Statements& /*following*/) {
    const bool changes = changes_operands(*node.body, node.container);
    const bool is_matrix = real_part(node.container.type) == Type{.base = BaseType::Matrix};
    Operand container;
    const auto count = [&] {
      container = store_if_costly(c_, lower(c_, node.container));
      return is_matrix ? element_count(c_, container.shape) : container.shape[0];
    };
    const auto bind = [&](Value index) {
      // Stan goes row by row, although its manual says otherwise.
      const Shape indices = is_matrix ? Shape{c_.make(ir::Op::Quotient, {index, container.shape[1]}),
                                              c_.make(ir::Op::Remainder, {index, container.shape[1]})}
                                      : Shape{index};
      const Operand item = settle(c_, part_of(container, indices));
      frame_.variables[node.variable] = changes ? settle(c_, own_copy(c_, item)) : item;
    };
    // Stan evaluates the container for each iteration too. A variable is read in place, and keeps its size.
    return changes && !std::holds_alternative<ast::Name>(node.container.node)
               ? stepped_loop(*node.body, count, bind)
               : counted_loop(*node.body, count(), bind);
  }

  Leaves lower_node(const ast::Break& /*node*/, Statements& /*following*/) {
    leave(frame_.loops.back());
    return Leaves::Always;
  }

  Leaves lower_node(const ast::Continue& /*node*/, Statements& /*following*/) {
    c_.store(frame_.loops.back().skip, c_.integer(1));
    return Leaves::Always;
  }

  Leaves lower_node(const ast::Return& node, Statements& /*following*/) {
    std::optional<Operand> value;
    if (node.value) value = promote(c_, lower(c_, *node.value), frame_.function->result);
    if (&c_.block() == frame_.entry && frame_.returns == 0) {
      frame_.direct_result = std::move(value);
      return Leaves::Always;
    }
    if (frame_.returns++ == 0) {
      c_.within(*frame_.entry, [&] {
        frame_.returned = c_.cell(c_.integer(0));
        if (value) frame_.result = make_slot(c_, value->type);
      });
    }
    if (value && frame_.result) write_slot(c_, *frame_.result, *value);
    c_.store(frame_.returned, c_.integer(1));
    for (const LoopExits& loop : frame_.loops) leave(loop);
    return Leaves::Always;
  }

  void leave(const LoopExits& loop) {
    c_.store(loop.skip, c_.integer(1));
    c_.store(loop.again, c_.integer(0));
  }

  void iteration(const ast::Statement& body, Value again) {
    const Exits exits = exits_of(body);
    const bool skips = exits.breaks || exits.continues || exits.returns;
    frame_.loops.push_back({.skip = skips ? c_.cell(c_.integer(0)) : ir::none, .again = again});
    run({&body, 1});
    frame_.loops.pop_back();
  }

  Leaves conditional_loop(const ast::Statement& body, const std::function<Value()>& condition,
                          const std::function<void()>& enter) {
    const int returns = frame_.returns;
    const Value again = c_.allocate(ir::Kind::Int, c_.integer(1));
    c_.repeat(again, [&] {
      const Value holds = condition();
      c_.store(again, c_.convert(holds, ir::Kind::Int));
      c_.branch(holds, [&] {
        enter();
        iteration(body, again);
      });
    });
    return frame_.returns == returns ? Leaves::Never : Leaves::Maybe;
  }

  Leaves stepped_loop(const ast::Statement& body, const std::function<Value()>& count,
                      const std::function<void(Value)>& bind) {
    const Value counter = c_.cell(c_.integer(0));
    Value index = ir::none;
    return conditional_loop(
        body,
        [&] {
          index = c_.load(counter);
          return c_.less(index, count());
        },
        [&] {
          c_.store(counter, c_.add(index, c_.integer(1)));
          bind(index);
        });
  }

  Leaves counted_loop(const ast::Statement& body, Value count, const std::function<void(Value)>& bind) {
    if (const Exits exits = exits_of(body); exits.breaks || exits.returns)
      return stepped_loop(body, [count] { return count; }, bind);
    c_.loop(count, [&](Value index) {
      bind(index);
      iteration(body, ir::none);
    });
    return Leaves::Never;
  }

  Context& c_;
  Frame& frame_;
};

}  // namespace

void lower_statements(Context& context, Statements statements) { FlowLowering(context).run(statements); }

std::vector<Declared> lower_top_level(Context& context, Statements statements,
                                      const std::function<Declared(const ast::Declaration&)>& sizes) {
  std::vector<Declared> variables;
  for (; !statements.empty(); statements = statements.subspan(1)) {
    const auto* declaration = std::get_if<ast::Declaration>(&statements.front().node);
    if (declaration == nullptr) {
      // Only a declaration looks at what follows it.
      lower_statements(context, statements.first(1));
      continue;
    }
    context.statement = statements.front().location;
    variables.push_back(sizes ? sizes(*declaration)
                              : evaluate_sizes(context, declaration->type, declaration->name));
    define_variable(context, variables.back(), *declaration, statements.subspan(1));
  }
  return variables;
}

Operand inline_body(Context& context, const ast::Function& function, Arguments arguments,
                    std::optional<Site> site) {
  Frame frame{.site = std::move(site), .function = &function, .entry = &context.block()};
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    bind_variable(frame, function.parameters[position].name, std::move(arguments[position]));
  }
  const Location statement = context.statement;
  context.in_frame(frame, [&] {
    if (FlowLowering(context).run({&*function.body, 1}) >= Leaves::Always ||
        function.result.base == BaseType::Void)
      return;
    const Value returned = frame.returns > 0 ? context.convert(context.load(frame.returned), ir::Kind::Bool)
                                             : context.boolean(false);
    context.check(returned, Role::Fault, function.location,
                  {function.name + " ended without returning a value"});
  });
  context.statement = statement;
  if (frame.direct_result) return *std::move(frame.direct_result);
  if (function.result.base == BaseType::Void) return {};
  // With no slot, every path rejects, and the value is never used.
  return read_slot(context, frame.result ? *frame.result : make_slot(context, function.result));
}

}  // namespace jrjc::lower

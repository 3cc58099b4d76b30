#include "compiler/terms/control.h"

#include <fmt/format.h>

#include "compiler/syntax/print.h"

namespace jrjc {
namespace {

using Kind = Frame::Kind;

/// Whether a loop with this body can skip part of it. Adds the conditions that decide it.
bool find_jumps(const ast::Statement& statement, std::vector<ast::Expression>& conditions) {
  bool jumps = std::holds_alternative<ast::Break>(statement.node) ||
               std::holds_alternative<ast::Continue>(statement.node);
  if (const auto* block = std::get_if<ast::Block>(&statement.node)) {
    for (const ast::Statement& each : block->statements) jumps = find_jumps(each, conditions) || jumps;
  } else if (const auto* branch = std::get_if<ast::If>(&statement.node)) {
    jumps = find_jumps(*branch->then_branch, conditions);
    jumps = (branch->else_branch && find_jumps(*branch->else_branch, conditions)) || jumps;
    if (jumps) conditions.push_back(branch->condition);
  }
  return jumps;
}

struct Walker {
  const std::function<void(Frame&)>& enter;
  const std::function<void(const ast::Statement&, const Frames&)>& visit;
  Frames frames;

  void walk(const ast::Statement& statement) {
    if (const auto* block = std::get_if<ast::Block>(&statement.node)) {
      for (const ast::Statement& each : block->statements) walk(each);
    } else if (const auto* branch = std::get_if<ast::If>(&statement.node)) {
      walk_branches(*branch);
    } else if (const auto* range = std::get_if<ast::For>(&statement.node)) {
      walk_loop({Kind::Range, {range->lower, range->upper}, range->variable}, *range->body);
    } else if (const auto* each = std::get_if<ast::ForEach>(&statement.node)) {
      walk_loop({Kind::Irregular, {each->container}, each->variable}, *each->body);
    } else if (const auto* loop = std::get_if<ast::While>(&statement.node)) {
      walk_loop({Kind::Irregular, {loop->condition}}, *loop->body);
    } else {
      visit(statement, frames);
    }
  }

  void walk_branches(const ast::If& branch) {
    Frame frame{Kind::Then, {branch.condition}};
    enter(frame);
    walk_within(frame, *branch.then_branch);
    frame.kind = Kind::Else;
    if (branch.else_branch) walk_within(std::move(frame), *branch.else_branch);
  }

  void walk_loop(Frame frame, const ast::Statement& body) {
    enter(frame);
    const std::size_t depth = frames.size();
    if (Frame jumps{Kind::Irregular}; find_jumps(body, jumps.values)) {
      frames.push_back(std::make_shared<const Frame>(std::move(jumps)));
    }
    walk_within(std::move(frame), body);
    frames.resize(depth);
  }

  void walk_within(Frame frame, const ast::Statement& body) {
    frames.push_back(std::make_shared<const Frame>(std::move(frame)));
    walk(body);
    frames.pop_back();
  }
};

}  // namespace

void for_each_statement(std::span<const ast::Statement> statements, const std::function<void(Frame&)>& enter,
                        const std::function<void(const ast::Statement&, const Frames&)>& visit) {
  Walker walker{enter, visit};
  for (const ast::Statement& statement : statements) walker.walk(statement);
}

std::string to_source(const Frames& frames) {
  std::string text;
  for (const auto& frame : frames) {
    const std::vector<ast::Expression>& values = frame->values;
    switch (frame->kind) {
      case Kind::Then: text += fmt::format("if ({}) ", ast::to_source(values[0])); break;
      case Kind::Else: text += fmt::format("if (!{}) ", ast::to_operand(values[0])); break;
      case Kind::Range:
        text += fmt::format("for ({} in {}:{}) ", frame->variable, ast::to_operand(values[0]),
                            ast::to_operand(values[1]));
        break;
      case Kind::Irregular: text += fmt::format("while ({}) ", ast::to_source(values)); break;
    }
  }
  return text;
}

}  // namespace jrjc

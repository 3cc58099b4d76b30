#pragma once

// Statements, each with the loops and branches around it.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/syntax/ast.h"

namespace jrjc {

/// One thing that decides whether, or how often, a statement runs.
struct Frame {
  enum class Kind : std::uint8_t {
    /// The condition holds.
    Then,
    /// It does not.
    Else,
    /// `variable` runs between the two values.
    Range,
    /// Any other loop, or a `break` or `continue`, with the values that steer it.
    Irregular,
  };

  Kind kind{};
  std::vector<ast::Expression> values;
  std::string variable;

  [[nodiscard]] bool is_loop() const { return kind == Kind::Range || kind == Kind::Irregular; }
};

/// Outermost first.
using Frames = std::vector<std::shared_ptr<const Frame>>;

/// Visits each statement that holds no others, in the order written. `enter` sees each frame when it opens,
/// and may rewrite its values.
void for_each_statement(std::span<const ast::Statement> statements, const std::function<void(Frame&)>& enter,
                        const std::function<void(const ast::Statement&, const Frames&)>& visit);

/// The heads of the loops and branches, as source that a statement can follow.
std::string to_source(const Frames& frames);

}  // namespace jrjc

#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>

#include "compiler/check/check.h"
#include "compiler/lower/operand.h"
#include "compiler/lower/slot.h"

namespace jrjc::lower {

/// Text, or a scalar to show.
using MessagePart = std::variant<std::string, Value>;
using Role = ir::Message::Role;

/// What the functions of one module share while they are lowered.
struct Unit {
  const CheckedProgram& program;
  ir::Module& module;
  /// The IR function of each recursive function, by whether the target is passed through it.
  std::map<std::pair<const ast::Function*, bool>, std::size_t> recursive;
  bool recursion_reads_target = false;
  std::map<std::string, std::size_t, std::less<>> natives;
  /// How many calls of the user's functions have been expanded, and where on the stack lowering began.
  std::size_t expanded_calls = 0;
  const char* stack_start = static_cast<const char*>(__builtin_frame_address(0));
};

/// The user's call through which library code was reached. Its failures are reported there.
struct Site {
  Location location;
  std::string name;
  ir::Rounding rounding = ir::AsWritten;
  /// The position, from 0, within a vectorised call.
  Value element = ir::none;
};

/// The cells through which `break`, `continue` and `return` leave a loop.
struct LoopExits {
  /// Set to skip the rest of the iteration.
  Value skip = ir::none;
  /// Cleared to end the loop.
  Value again = ir::none;
};

/// One inlined call, or the program's blocks.
struct Frame {
  std::unordered_map<std::string, Operand> variables;
  /// Present within the library.
  std::optional<Site> site;

  const ast::Function* function = nullptr;
  /// The block in which the call began.
  ir::Block* entry = nullptr;
  std::vector<LoopExits> loops;
  /// The result of a `return` that is in no loop or branch and follows no other.
  std::optional<Operand> direct_result;
  /// Otherwise where each `return` leaves it, and the cell that says one has run.
  std::optional<Slot> result;
  Value returned = ir::none;
  int returns = 0;

  /// What `ast::AssignedValue` stands for.
  const Operand* assigned = nullptr;
};

/// Gives `value` a name, after which it is no temporary.
void bind_variable(Frame& frame, const std::string& name, Operand value);

/// The state of lowering one IR function.
class Context : public ir::Builder {
 public:
  Context(Unit& unit, ir::Function& function) : Builder(unit.module, function, function.body), unit(unit) {}

  Unit& unit;
  Frame* frame = &outermost_;
  /// The user's statement being lowered.
  Location statement;

  /// If the program reads `target()`, the cell in which it grows.
  Value target = ir::none;
  bool reads_target = false;
  /// Values that the user's code compares or rounds.
  std::vector<Value> stepped;

  /// The scalar globals read so far, so that equal sizes are one value.
  std::map<std::size_t, Value> imports;

  void add_target(Value term);
  /// How the arithmetic that is being lowered may round.
  [[nodiscard]] ir::Rounding rounding() const { return frame->site ? frame->site->rounding : ir::AsWritten; }

  /// Fails with the message unless `condition` holds.
  void check(Value condition, Role role, const Location& location, const std::vector<MessagePart>& parts);
  void say(Role role, const std::vector<MessagePart>& parts);
  /// Registers a message that has no values.
  std::size_t message(Role role, const Location& location, const std::string& text);
  /// The message for running out of memory here.
  std::size_t memory_message();
  /// Registers a native function of scalars.
  std::int64_t native(const std::string& name);

  /// Reports what cannot be compiled.
  [[noreturn]] void refuse(const Location& location, std::string_view reason) const;

  /// Runs `body` with `inner` as the frame.
  template <class Body>
  auto in_frame(Frame& inner, const Body& body) {
    struct Restore {
      Frame*& current;
      Frame* outer;
      ~Restore() { current = outer; }
    } const restore{frame, std::exchange(frame, &inner)};
    return body();
  }

 private:
  /// Appends the parts' values to `operands`.
  std::int64_t add_message(ir::Message message, const std::vector<MessagePart>& parts,
                           std::vector<Value>& operands);
  [[nodiscard]] const Location& reported(const Location& location) const;

  Frame outermost_;
};

}  // namespace jrjc::lower

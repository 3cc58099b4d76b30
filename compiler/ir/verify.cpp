#include "compiler/ir/verify.h"

#include <fmt/format.h>

#include <algorithm>

#include "jrjc/error.h"

namespace jrjc::ir {
namespace {

class Verifier {
 public:
  Verifier(const Module& module, const Function& function, std::string_view pass)
      : module_(module), function_(function), pass_(pass), states_(function.size()) {
    for (const Value parameter : function.parameters) states_[parameter] = State::InScope;
  }

  void verify(const Block& block) {
    for (const Value value : block) {
      const Instruction& instruction = function_[value];
      if (states_[value] != State::Unseen) fail(instruction, "stands in two places");
      for (const Value operand : instruction.operands) {
        if (operand == none || (!function_.is_constant(operand) && states_[operand] != State::InScope)) {
          fail(instruction, "has an operand that is out of scope");
        }
      }
      if (!is_well_typed(instruction)) fail(instruction, "has operands of the wrong kinds");
      const std::size_t blocks = instruction.op == Op::If ? 2 : is_loop(instruction.op) ? 1 : 0;
      if (instruction.blocks.size() != blocks) fail(instruction, "has the wrong number of blocks");
      states_[value] = State::InScope;
      for (const Block& inner : instruction.blocks) verify(inner);
      if (blocks != 0) states_[value] = State::Ended;
    }
    for (const Value value : block) states_[value] = State::Ended;
  }

 private:
  enum class State : std::uint8_t { Unseen, InScope, Ended };

  [[noreturn]] void fail(const Instruction& instruction, std::string_view problem) const {
    throw InternalError(fmt::format("after {}, an instruction '{}' of {} {}", pass_, name_of(instruction.op),
                                    function_.name, problem));
  }

  [[nodiscard]] bool is_well_typed(const Instruction& instruction) const {
    const auto kind_of = [&](Value value) { return function_[value].kind; };
    const auto takes = [&](std::initializer_list<Kind> kinds) {
      return std::ranges::equal(instruction.operands, kinds, {}, kind_of);
    };
    const Kind first = instruction.operands.empty() ? Kind::Void : kind_of(instruction.operands[0]);
    const bool numeric = first == Kind::Int || first == Kind::Real;
    const Op op = instruction.op;
    if (op >= Op::Abs && op <= Op::Log1p) return takes({Kind::Real});
    switch (op) {
      case Op::Constant:
      case Op::Parameter: return false;
      case Op::Add:
      case Op::Subtract:
      case Op::Multiply:
      case Op::Less:
      case Op::LessEqual:
      case Op::Equal: return numeric && takes({first, first});
      case Op::Negate:
      case Op::Export: return numeric && takes({first});
      case Op::Divide:
      case Op::AddLog:
      case Op::Scale: return takes({Kind::Real, Kind::Real});
      case Op::Quotient:
      case Op::Remainder:
      case Op::Min:
      case Op::Max:
      case Op::InRange: return takes({Kind::Int, Kind::Int});
      case Op::And:
      case Op::Or: return takes({Kind::Bool, Kind::Bool});
      case Op::Not:
      case Op::If: return takes({Kind::Bool});
      case Op::Select: return takes({Kind::Bool, instruction.kind, instruction.kind});
      case Op::ToReal:
      case Op::Global:
      case Op::Allocate:
      case Op::DefineGlobal:
      case Op::For: return takes({Kind::Int});
      case Op::ToInt:
      case Op::Varies:
      case Op::AddTarget: return takes({Kind::Real});
      case Op::WithPartials:
      case Op::NativeScalar:
      case Op::NativeRandom:
        return std::ranges::all_of(instruction.operands,
                                   [&](Value value) { return kind_of(value) == Kind::Real; });
      case Op::Load: return takes({buffer_kind(instruction.kind), Kind::Int});
      case Op::Store:
      case Op::Accumulate: return is_buffer(first) && takes({first, Kind::Int, element_kind(first)});
      case Op::Fill:
        return takes({first, element_kind(first)}) && function_.is_constant(instruction.operands[1]);
      case Op::Resize: return takes({first, Kind::Int}) && function_.is_resizable(instruction.operands[0]);
      case Op::Repeat: return takes({Kind::IntBuffer});
      case Op::Check:
        return first == Kind::Bool &&
               instruction.operands.size() == module_.messages[entry(instruction)].pieces.size();
      case Op::Call:
        return instruction.operands.size() == module_.functions[entry(instruction)].parameters.size();
      default: return true;
    }
  }

  const Module& module_;
  const Function& function_;
  std::string_view pass_;
  std::vector<State> states_;
};

}  // namespace

void verify(const Module& module, const Function& function, std::string_view pass) {
  Verifier(module, function, pass).verify(function.body);
}

}  // namespace jrjc::ir

#include "compiler/ir/print.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace jrjc::ir {
namespace {

class Printer {
 public:
  Printer(const Module& module, const Function& function)
      : module_(module), function_(function), numbers_(function.size()) {}

  std::string print() {
    text_ = fmt::format("function {}(", function_.name);
    for (std::size_t position = 0; position < function_.parameters.size(); ++position) {
      const Value parameter = function_.parameters[position];
      text_ += fmt::format("{}{}{}{}", position == 0 ? "" : ", ", position < function_.outputs ? "out " : "",
                           function_.is_resizable(parameter) ? "resizable " : "", define(parameter));
      if (function_.size_of(parameter) != none) text_ += " of " + operand(function_.size_of(parameter));
    }
    text_ += ") {\n";
    print(function_.body, 1);
    return text_ + "}\n";
  }

 private:
  std::string define(Value value) {
    static constexpr std::array kinds = {"void", "bool", "int", "real", "int[]", "real[]"};
    numbers_[value] = ++next_;
    return fmt::format("%{}: {}", next_, kinds.at(static_cast<std::size_t>(function_[value].kind)));
  }

  [[nodiscard]] std::string operand(Value value) const {
    if (const auto real = function_.as_real(value)) return fmt::format("{:#}", *real);
    if (const auto integer = function_.as_integer(value)) {
      return function_[value].kind == Kind::Bool ? fmt::format("{}", *integer != 0)
                                                 : fmt::format("{}", *integer);
    }
    return fmt::format("%{}", numbers_[value]);
  }

  [[nodiscard]] std::string payload(const Instruction& instruction) const {
    if (is_relaxed(instruction)) return " relaxed";
    const std::size_t index = entry(instruction);
    switch (instruction.op) {
      case Op::Import:
      case Op::Global:
      case Op::Export: return fmt::format(" @{}.{}", module_.globals[index].name, index);
      case Op::DefineGlobal:
        return fmt::format(" @{}.{} #{}{}", module_.globals[index].name, index,
                           module_.globals[index].message,
                           module_.globals[index].stage == Stage::Data ? " cleared" : "");
      case Op::AddTarget: return "";
      case Op::NativeScalar:
      case Op::NativeRandom: return fmt::format(" @{}", module_.natives[index].name);
      case Op::NativeBlock:
      case Op::NativeAdjoint: {
        const Native& native = module_.natives[index];
        const auto name = [&](auto function) {
          return function ? " @" + module_.functions[*function].name : "";
        };
        return fmt::format(" @{}{}{}{} #{}", native.name, name(native.callback), name(native.pullback),
                           name(native.coupled), native.message);
      }
      case Op::Call: return fmt::format(" @{}", module_.functions[index].name);
      case Op::ReadInput:
      case Op::HasInput: return fmt::format(" @{}.{}", module_.inputs[index].name, index);
      case Op::For: return index == 0 ? "" : " descending";
      default: return index == 0 ? "" : fmt::format(" #{}", index);
    }
  }

  void print(const Block& block, std::size_t depth) {
    const std::string indent(2 * depth, ' ');
    for (const Value value : block) {
      const Instruction& instruction = function_[value];
      text_ += indent;
      if (instruction.kind != Kind::Void) text_ += define(value) + " = ";
      text_ += name_of(instruction.op);
      text_ += payload(instruction);
      const char* separator = " ";
      for (const Value input : instruction.operands) text_ += std::exchange(separator, ", ") + operand(input);
      const bool has_range = instruction.range.low != Range().low || instruction.range.high != Range().high;
      if ((instruction.op == Op::Import || instruction.op == Op::Load) && has_range)
        text_ += fmt::format(" in {}..{}", instruction.range.low, instruction.range.high);
      separator = " {\n";
      for (const Block& inner : instruction.blocks) {
        if (inner.empty() && &inner != instruction.blocks.data()) continue;
        text_ += std::exchange(separator, " else {\n");
        print(inner, depth + 1);
        text_ += indent + "}";
      }
      text_ += '\n';
    }
  }

  const Module& module_;
  const Function& function_;
  std::vector<std::uint32_t> numbers_;
  std::uint32_t next_ = 0;
  std::string text_;
};

}  // namespace

std::string to_string(const Module& module, const Function& function) {
  return Printer(module, function).print();
}

}  // namespace jrjc::ir

#include "compiler/lower/lower.h"

#include "compiler/ir/effects.h"
#include "compiler/lower/constraints.h"
#include "compiler/lower/setup.h"
#include "compiler/lower/statements.h"
#include "compiler/lower/steps.h"
#include "compiler/lower/storage.h"

namespace jrjc {
namespace lower {
namespace {

class EntryLowering {
 public:
  EntryLowering(Unit& unit, ir::Function& function, const Setup& setup, bool keeps_target)
      : c_(unit, function), tree_(unit.program.tree()), setup_(setup) {
    if (keeps_target) c_.target = c_.cell(c_.real(0));
    import_data(c_, setup);
  }

  /// Returns whether the program reads `target()`.
  bool run(Entry entry, bool jacobian, std::vector<OutputVariable>& variables) {
    switch (entry) {
      case Entry::Density: density(jacobian, variables); break;
      case Entry::Draw: draw(); break;
      case Entry::Unconstrain: unconstrain_given(); break;
      default: bounds();
    }
    return c_.reads_target;
  }

 private:
  Value output() {
    ++c_.function.outputs;
    return input();
  }
  Value input() { return c_.function.add_parameter(ir::Kind::RealBuffer); }

  /// Binds each parameter, after `prepare` has seen it and where its coordinates start.
  std::vector<Declared> parameters(Value point,
                                   const std::function<void(const Declared&, Value)>& prepare = {}) {
    std::vector<Declared> all;
    Value start = c_.integer(0);
    for (const ast::Statement& statement : tree_.parameters) {
      const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
      if (declaration == nullptr) continue;
      c_.statement = statement.location;
      const Declared& declared = all.emplace_back(sizes_of(*declaration));
      if (prepare) prepare(declared, start);
      const auto note = [this, &name = declaration->name](Value position) { owners_[position] = name; };
      bind_variable(*c_.frame, declared.name,
                    constrain(c_, declared, coordinates_of(c_, declared, point, start, note)));
      start = c_.add(start, coordinate_count(c_, declared));
    }
    if (c_.function.is_constant(start)) c_.function[point].operands = {start};
    return all;
  }

  Declared sizes_of(const ast::Declaration& declaration) {
    return import_sizes(c_, setup_.outputs.at(declaration.name));
  }

  std::vector<Declared> derived(const std::vector<ast::Statement>& block) {
    return lower_top_level(c_, block,
                           [&](const ast::Declaration& declaration) { return sizes_of(declaration); });
  }

  void validate_all(const std::vector<Declared>& variables) {
    for (const Declared& declared : variables) validate(c_, declared, c_.frame->variables.at(declared.name));
  }

  void density(bool jacobian, std::vector<OutputVariable>& variables) {
    const Value point = input();
    const Value target = c_.target;
    // A cell that nothing reads.
    if (!jacobian) c_.target = c_.cell(c_.real(0));
    parameters(point);
    c_.target = target;
    validate_all(derived(tree_.transformed_parameters));
    lower_statements(c_, tree_.model);
    if (c_.target != ir::none) c_.emit(ir::Op::AddTarget, ir::Kind::Void, {c_.load(c_.target)});
    for (const Value position : stepped_positions(c_, point)) {
      for (OutputVariable& variable : variables) {
        variable.may_have_steps |= variable.name.substr(0, variable.name.find('.')) == owners_.at(position);
      }
    }
  }

  void draw() {
    const Value draw = output();
    const Value point = input();
    const Value generates = input();
    Value start = c_.integer(0);
    const auto write = [&](const std::vector<Declared>& variables) {
      for (const Declared& declared : variables) {
        for_each_leaf(
            declared, c_.frame->variables.at(declared.name),
            [&](const Declared& /*leaf*/, const Operand& value) {
              // The first index varies fastest.
              const Shape reversed(value.shape.rbegin(), value.shape.rend());
              for_each_index(c_, BaseType::Real, reversed, [&](Indices indices) {
                const Value number =
                    c_.convert(element(c_, value, Shape(indices.rbegin(), indices.rend())), ir::Kind::Real);
                c_.store(draw, c_.add(start, dense_position(c_, BaseType::Real, reversed, indices)), number);
              });
              start = c_.add(start, element_count(c_, value.shape));
            });
      }
    };
    const auto derive = [&](const std::vector<ast::Statement>& block) {
      const std::vector<Declared> variables = derived(block);
      validate_all(variables);
      write(variables);
    };
    write(parameters(point));
    derive(tree_.transformed_parameters);
    c_.branch(c_.convert(c_.load(generates), ir::Kind::Bool), [&] { derive(tree_.generated_quantities); });
  }

  void unconstrain_given() {
    const Value point = output();
    parameters(point, [&](const Declared& declared, Value start) {
      for_each_input(declared, coordinates_of(c_, declared, point, start),
                     [&](const Declared& leaf, const Operand& coordinates) {
                       const std::int64_t input = add_input(c_, leaf, ir::Stage::Parameter);
                       c_.branch(c_.emit(ir::Op::HasInput, ir::Kind::Bool, {}, input), [&] {
                         const Operand value = allocate(c_, leaf.type, leaf.shape);
                         read_input(c_, input, value);
                         unconstrain(c_, leaf, value, coordinates);
                       });
                     });
    });
  }

  void bounds() {
    const Value lower = output();
    const Value upper = output();
    parameters(input(), [&](const Declared& declared, Value start) {
      for (const Value side : {lower, upper}) {
        for_each_leaf(declared, coordinates_of(c_, declared, side, start),
                      [&](const Declared& leaf, const Operand& target) {
                        store_bound(c_, side == lower ? leaf.written->lower : leaf.written->upper, leaf,
                                    target);
                      });
      }
    });
  }

  Context c_;
  const ast::Program& tree_;
  const Setup& setup_;
  /// The parameter that each position in the point belongs to.
  std::map<Value, std::string> owners_;
};

}  // namespace
}  // namespace lower

LoweredProgram lower_program(const CheckedProgram& program, const LoweringRequest& request) {
  static constexpr std::array names = {"setup", "density", "draw", "unconstrain", "bounds"};
  LoweredProgram lowered;
  lower::Unit unit{.program = program, .module = lowered.module};
  const lower::Setup setup = lower::lower_setup(unit, request, lowered);
  for (const ir::Function& function : lowered.module.functions) {
    ir::walk(function, function.body,
             [&](ir::Value value) { lowered.draws_data |= function[value].op == ir::Op::NativeRandom; });
  }
  for (const Entry entry : request.entries) {
    const std::string name = names.at(static_cast<std::size_t>(entry));
    lowered[entry] = lowered.module.add_function(name);
    ir::Function& function = lowered.module.functions.back();
    // Terms go straight to the target, where passes may reorder them, unless it turns out to be read.
    if (lower::EntryLowering(unit, function, setup, false).run(entry, request.jacobian, lowered.variables)) {
      function = {};
      function.name = name;
      lower::EntryLowering(unit, function, setup, true).run(entry, request.jacobian, lowered.variables);
    }
  }
  return lowered;
}

}  // namespace jrjc

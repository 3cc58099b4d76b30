#include "compiler/lower/setup.h"

#include <algorithm>

#include "compiler/lower/constraints.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/statements.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

using ast::Constraint;

std::string type_name(const ast::SizedType& type) {
  const bool is_matrix = type.base == BaseType::Matrix;
  switch (type.constraint) {
    case Constraint::Ordered: return "ordered";
    case Constraint::PositiveOrdered: return "positive_ordered";
    case Constraint::Simplex: return "simplex";
    case Constraint::UnitVector: return "unit_vector";
    case Constraint::SumToZero: return is_matrix ? "sum_to_zero_matrix" : "sum_to_zero_vector";
    case Constraint::CholeskyFactorCorr: return "cholesky_factor_corr";
    case Constraint::CholeskyFactorCov: return "cholesky_factor_cov";
    case Constraint::CorrMatrix: return "corr_matrix";
    case Constraint::CovMatrix: return "cov_matrix";
    case Constraint::ColumnStochastic: return "column_stochastic_matrix";
    case Constraint::RowStochastic: return "row_stochastic_matrix";
    default: return to_string(Type{.base = type.base});
  }
}

class SetupLowering {
 public:
  SetupLowering(Unit& unit, ir::Function& function, const LoweringRequest& request, LoweredProgram& lowered)
      : c_(unit, function), request_(request), lowered_(lowered) {}

  Setup run() {
    const ast::Program& tree = c_.unit.program.tree();
    std::vector<Declared> data;
    for_each_declaration(tree.data, [&](const Declared& declared) {
      read(declared);
      data.push_back(declared);
    });
    const std::size_t read_count = data.size();
    for (const Declared& declared : lower_top_level(c_, tree.transformed_data, {})) data.push_back(declared);
    for (const Declared& declared : std::span(data).subspan(read_count))
      validate(c_, declared, c_.frame->variables.at(declared.name));

    Setup setup;
    for (const Declared& declared : data)
      setup.data.push_back(share(declared, &c_.frame->variables.at(declared.name)));
    using Block = OutputVariable::Block;
    for (const auto& [block, statements] :
         {std::pair(Block::Parameters, &tree.parameters),
          std::pair(Block::TransformedParameters, &tree.transformed_parameters),
          std::pair(Block::GeneratedQuantities, &tree.generated_quantities)}) {
      for_each_declaration(*statements, [&](const Declared& declared) {
        const std::size_t first = lowered_.variables.size();
        list_outputs(declared, block);
        if (block == Block::Parameters) {
          check_parameter_sizes(c_, declared);
          lowered_.variables[first].coordinate_count =
              export_scalar(coordinate_count(c_, declared), declared.name + ".coordinates");
        }
        setup.outputs.emplace(declared.name, share(declared, nullptr));
      });
    }
    return setup;
  }

 private:
  void for_each_declaration(const std::vector<ast::Statement>& statements,
                            const std::function<void(const Declared&)>& visit) {
    for (const ast::Statement& statement : statements) {
      c_.statement = statement.location;
      if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node))
        visit(evaluate_sizes(c_, declaration->type, declaration->name));
    }
  }

  void read(const Declared& declared) {
    const bool is_member = std::ranges::count(request_.member_variables, declared.name) != 0;
    if (is_member && (declared.type.base != BaseType::Int || declared.type.array_depth > 1)) {
      c_.refuse(c_.statement,
                declared.name + " picks the member of a family, so it must be an int or an array[] int");
    }
    const Operand value = assemble(declared, [&](const Declared& leaf) {
      const std::int64_t input = add_input(c_, leaf, is_member ? ir::Stage::Member : ir::Stage::Data);
      if (leaf.type == int_type && !is_member)
        return make_scalar(c_, c_.integer(request_.integer(c_.module.inputs.back())));
      const Operand dense = allocate(c_, leaf.type, leaf.shape);
      read_input(c_, input, dense);
      Operand settled = settle(c_, dense);
      if (leaf.type == int_type) {
        // The host gives 32 bits. Saying so lets index arithmetic be reasoned about.
        const Value low = c_.make(ir::Op::Max, {settled.scalar, c_.integer(-ir::max_elements - 1)});
        settled.scalar = c_.make(ir::Op::Min, {low, c_.integer(ir::max_elements)});
      }
      return settled;
    });
    bind_variable(*c_.frame, declared.name, value);
    validate(c_, declared, value);
  }

  std::size_t export_scalar(Value value, const std::string& name) {
    const auto [found, is_new] = exported_.try_emplace(value, c_.module.globals.size());
    if (is_new) {
      c_.module.add_global(name, ir::Stage::Data);
      c_.emit(ir::Op::Export, ir::Kind::Void, {value}, static_cast<std::int64_t>(found->second));
    }
    return found->second;
  }

  SharedScalar share_scalar(Value value, const std::string& name) {
    if (c_.function.is_constant(value))
      return {.kind = c_.kind_of(value), .constant = c_.function[value].payload};
    return {.kind = c_.kind_of(value), .global = export_scalar(value, name)};
  }

  SharedVariable share(const Declared& declared, const Operand* value) {
    SharedVariable shared{.declared = declared};
    for (const Value size : declared.shape)
      shared.shape.push_back(share_scalar(size, declared.name + ".size"));
    for (const Declared& slot : declared.slots)
      shared.slots.push_back(share(slot, value != nullptr ? &value->slots[shared.slots.size()] : nullptr));
    if (value == nullptr || declared.is_tuple()) return shared;
    if (declared.type.is_scalar()) {
      shared.scalar = share_scalar(scalar_as(c_, *value, kind_of(declared.type)), declared.name);
    } else {
      // A top-level container owns a dense buffer, which now outlives the function.
      shared.buffer = c_.module.add_global(declared.name, ir::Stage::Data);
      ir::Instruction& allocation = c_.function[value->buffer];
      c_.module.globals.back().message = ir::entry(allocation);
      allocation.op = ir::Op::DefineGlobal;
      allocation.payload = static_cast<std::int64_t>(*shared.buffer);
    }
    return shared;
  }

  void list_outputs(const Declared& declared, OutputVariable::Block block) {
    for (const Declared& slot : declared.slots) list_outputs(slot, block);
    if (declared.is_tuple()) return;
    OutputVariable variable{.name = declared.name,
                            .block = block,
                            .is_integer = declared.type.base == BaseType::Int,
                            .type = type_name(*declared.written),
                            .is_constrained = declared.written->constraint != Constraint::None,
                            .location = c_.statement};
    for (const Value size : declared.shape)
      variable.shape.push_back(export_scalar(size, declared.name + ".size"));
    lowered_.variables.push_back(std::move(variable));
  }

  Context c_;
  const LoweringRequest& request_;
  LoweredProgram& lowered_;
  std::map<Value, std::size_t> exported_;
};

Value import_scalar(Context& context, const SharedScalar& shared) {
  if (shared.constant) return context.function.constant(shared.kind, *shared.constant);
  Value& imported = context.imports[shared.global];
  if (imported == ir::none)
    imported = context.make(ir::Op::Import, shared.kind, {}, static_cast<std::int64_t>(shared.global));
  return imported;
}

Operand import_value(Context& context, const SharedVariable& variable) {
  const Declared declared = import_sizes(context, variable);
  if (variable.scalar) return make_scalar(context, import_scalar(context, *variable.scalar));
  if (variable.buffer) {
    const Value buffer =
        context.make(ir::Op::Global, ir::buffer_kind(kind_of(declared.type)),
                     {element_count(context, declared.shape)}, static_cast<std::int64_t>(*variable.buffer));
    return make_dense(context, declared.type, declared.shape, buffer);
  }
  std::vector<Operand> slots;
  slots.reserve(variable.slots.size());
  for (const SharedVariable& slot : variable.slots) slots.push_back(import_value(context, slot));
  return make_tuple(declared.type, std::move(slots));
}

}  // namespace

Setup lower_setup(Unit& unit, const LoweringRequest& request, LoweredProgram& lowered) {
  const std::size_t index = unit.module.add_function("setup");
  lowered[Entry::Setup] = index;
  return SetupLowering(unit, unit.module.functions[index], request, lowered).run();
}

Declared import_sizes(Context& context, const SharedVariable& variable) {
  Declared declared = variable.declared;
  std::ranges::transform(variable.shape, declared.shape.begin(),
                         [&](const SharedScalar& size) { return import_scalar(context, size); });
  std::ranges::transform(variable.slots, declared.slots.begin(),
                         [&](const SharedVariable& slot) { return import_sizes(context, slot); });
  return declared;
}

void import_data(Context& context, const Setup& setup) {
  for (const SharedVariable& variable : setup.data)
    bind_variable(*context.frame, variable.declared.name, import_value(context, variable));
}

std::int64_t add_input(Context& context, const Declared& declared, ir::Stage stage) {
  context.module.inputs.push_back({declared.name, stage, declared.type.base == BaseType::Int,
                                   declared.type.base == BaseType::Matrix, context.statement});
  return static_cast<std::int64_t>(context.module.inputs.size() - 1);
}

void read_input(Context& context, std::int64_t input, const Operand& dense) {
  if (dense.type.is_complex) {
    // The host gives an array with one more dimension, of the two parts.
    Shape shape = dense.shape;
    shape.push_back(context.integer(2));
    check_extent(context, shape, context.statement);
    const Operand pairs = allocate(context, with_arrays(real_type, static_cast<int>(shape.size())), shape);
    read_input(context, input, pairs);
    for (std::int64_t position = 0; const Operand& part : dense.slots) {
      copy_elements(context, part, reindex(pairs, part.type, part.shape, [&](Indices indices) {
                      Shape all(indices.begin(), indices.end());
                      all.push_back(context.integer(position));
                      return all;
                    }));
      ++position;
    }
    return;
  }
  std::vector<Value> operands = {dense.buffer};
  operands.insert(operands.end(), dense.shape.begin(), dense.shape.end());
  context.emit(ir::Op::ReadInput, ir::Kind::Void, std::move(operands), input);
}

}  // namespace jrjc::lower

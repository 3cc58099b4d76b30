#include "runtime/model/compile_model.h"

#include "compiler/ir/print.h"
#include "runtime/model/jit_model.h"
#include "runtime/model/read_declared.h"
#include "support/digest.h"

namespace jrjc {

std::shared_ptr<JitModel> translate(const CheckedProgram& program, const DataSource& data,
                                    const ModelOptions& options, const Lowering& lower) {
  Digest text;
  for (const auto& source : program.sources()) text.add(sha256(source->text));
  ModelOptions complete = options;
  complete.host_functions.clear();
  for (const ast::Function& function : program.tree().functions) {
    complete.host_functions.push_back({function.host, is_discrete(function.result)});
    if (function.host) text.add(sha256(function.host->revision));
  }
  Digest digest;
  LoweringRequest request{.entries = {Entry::Density},
                          .member_variables = options.member_variables,
                          .jacobian = options.jacobian};
  if (options.draws) request.entries.push_back(Entry::Draw);
  if (options.unconstrain) request.entries.push_back(Entry::Unconstrain);
  if (options.bounds) request.entries.push_back(Entry::Bounds);
  request.integer = [&](const ir::Input& input) {
    std::int64_t value = 0;
    read_declared(data, input, {}, std::span(&value, 1));
    digest.add(input.name + "=" + std::to_string(value) + ";");
    return value;
  };
  return std::make_shared<JitModel>(lower ? lower(request) : lower_program(program, request),
                                    std::move(complete), data, digest, text.text());
}

std::vector<std::string> data_names(const CheckedProgram& program) {
  std::vector<std::string> names;
  for (const ast::Statement& statement : program.tree().data) {
    if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node))
      names.push_back(declaration->name);
  }
  return names;
}

std::shared_ptr<const Model> compile_model(const CheckedProgram& program, const DataSource& data,
                                           const ModelOptions& options) {
  return translate(program, data, options);
}

std::string emit_model(const CheckedProgram& program, const DataSource& data, const ModelOptions& options,
                       CodeForm form) {
  const std::shared_ptr<JitModel> model = translate(program, data, options);
  const StagedProgram& staged = model->program();
  std::vector<codegen::Unit> units = staged.units;
  units.insert(units.end(), staged.binding_units.begin(), staged.binding_units.end());
  std::string text;
  for (const codegen::Unit& unit : units) {
    if (form != CodeForm::Ir) {
      text += codegen::generate(staged.module, unit,
                                form == CodeForm::Llvm ? codegen::Output::Llvm : codegen::Output::Assembly);
      continue;
    }
    for (const std::size_t function : codegen::functions_of(staged.module, unit))
      text += ir::to_string(staged.module, staged.module.functions[function]);
  }
  return text;
}

}  // namespace jrjc

#include "compiler/check/check.h"

#include <mutex>

#include "compiler/check/check_tree.h"
#include "compiler/check/context.h"
#include "compiler/check/host_functions.h"
#include "compiler/syntax/parse.h"
#include "jrjc/error.h"

namespace jrjc {
namespace {

using check::Block;

void check_block(check::Context& context, Block block, std::vector<ast::Statement>& statements) {
  context.block = block;
  check::check_statements(context, statements, block != Block::Model);
}

class Checked final : public CheckedProgram {
 public:
  Checked(syntax::ParsedProgram parsed, std::shared_ptr<const CheckedProgram> base,
          std::span<const HostFunction> supplied = {})
      : parsed_(std::move(parsed)), base_(std::move(base)) {
    check::UserFunctions functions;
    check::Context context{diagnostics_, instances_, &functions};
    if (base_) {
      inherit(context);
    } else {
      check::attach_host_functions(supplied, parsed_.tree.functions, diagnostics_);
      check_through_model(context);
    }
    check_block(context, Block::GeneratedQuantities, parsed_.tree.generated_quantities);
    check::check_latent_likelihoods(context);
    parsed_.tree.approximates = functions.approximates;
    diagnostics_.throw_errors();
  }

  [[nodiscard]] const ast::Program& tree() const override { return parsed_.tree; }
  [[nodiscard]] std::span<const std::shared_ptr<const SourceFile>> sources() const override {
    return parsed_.sources;
  }
  [[nodiscard]] std::span<const std::string> warnings() const override { return diagnostics_.warnings(); }

  [[nodiscard]] Resolution library_function(std::string_view name,
                                            std::span<const Type> types) const override {
    std::vector<check::Argument> arguments;
    for (const Type& type : types) arguments.push_back({type});
    const std::scoped_lock lock(mutex_);
    const auto choices = check::choose_in_library(instances_.index(), name, true, arguments);
    if (choices.empty())
      throw InternalError(fmt::format("the library has no {}{}", name, check::describe(arguments)));
    return {instances_.callee(choices.front()), choices.front().match.result};
  }

 private:
  void check_through_model(check::Context& context) {
    ast::Program& tree = parsed_.tree;
    check::check_functions(context, tree.functions);
    check::complete_host_functions(tree.functions);
    check_block(context, Block::Data, tree.data);
    check_block(context, Block::TransformedData, tree.transformed_data);
    check_block(context, Block::Parameters, tree.parameters);
    check_block(context, Block::TransformedParameters, tree.transformed_parameters);
    const check::Scope scope(context);
    check_block(context, Block::Model, tree.model);
  }

  void inherit(check::Context& context) {
    const ast::Program& base = base_->tree();
    parsed_.tree = {.functions = base.functions,
                    .data = base.data,
                    .transformed_data = base.transformed_data,
                    .generated_quantities = std::move(parsed_.tree.generated_quantities)};
    parsed_.sources.insert(parsed_.sources.begin(), base_->sources().begin(), base_->sources().end());
    for (const ast::Function& function : base.functions)
      context.user->by_name[function.name].push_back(&function);
    for (const auto* block : {&base.data, &base.transformed_data}) {
      for (const ast::Statement& statement : *block) {
        if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
          check::declare(context, declaration->name,
                         {ast::unsized(declaration->type), check::Variable::Role::Global, Block::Data, false,
                          statement.location});
        }
      }
    }
  }

  syntax::ParsedProgram parsed_;
  /// Owns the callees of what is inherited.
  std::shared_ptr<const CheckedProgram> base_;
  Diagnostics diagnostics_;
  mutable std::mutex mutex_;
  mutable check::Instances instances_{check::LibraryIndex::standard()};
};

}  // namespace

std::shared_ptr<const CheckedProgram> check_tree(syntax::ParsedProgram built,
                                                 std::span<const HostFunction> functions) {
  return std::make_shared<const Checked>(std::move(built), nullptr, functions);
}

std::shared_ptr<const CheckedProgram> check_source(SourceFile source,
                                                   std::span<const std::filesystem::path> include_paths,
                                                   std::span<const HostFunction> functions) {
  return check_tree(syntax::parse_program(std::move(source), include_paths), functions);
}

std::shared_ptr<const CheckedProgram> check_file(const std::filesystem::path& path,
                                                 std::span<const std::filesystem::path> include_paths,
                                                 std::span<const HostFunction> functions) {
  return check_source(syntax::read_source(path), include_paths, functions);
}

std::shared_ptr<const CheckedProgram> check_quantities(std::shared_ptr<const CheckedProgram> base,
                                                       SourceFile source) {
  return std::make_shared<const Checked>(syntax::parse_program(std::move(source), {}), std::move(base));
}

}  // namespace jrjc

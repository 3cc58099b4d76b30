#include "compiler/check/check.h"

#include <mutex>

#include "compiler/check/context.h"
#include "compiler/syntax/parse.h"
#include "jrjc/error.h"

namespace jrjc {
namespace {

using check::Block;

class Checked final : public CheckedProgram {
 public:
  explicit Checked(syntax::ParsedProgram parsed) : parsed_(std::move(parsed)) {
    ast::Program& tree = parsed_.tree;
    check::UserFunctions functions;
    check::Context context{diagnostics_, instances_, &functions};
    const auto check_block = [&](Block block, std::vector<ast::Statement>& statements) {
      context.block = block;
      check::check_statements(context, statements, block != Block::Model);
    };
    check::check_functions(context, tree.functions);
    check_block(Block::Data, tree.data);
    check_block(Block::TransformedData, tree.transformed_data);
    check_block(Block::Parameters, tree.parameters);
    check_block(Block::TransformedParameters, tree.transformed_parameters);
    {
      const check::Scope scope(context);
      check_block(Block::Model, tree.model);
    }
    check_block(Block::GeneratedQuantities, tree.generated_quantities);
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
    const auto choices = check::choose(check::library_candidates(instances_.index(), name, true), arguments);
    if (choices.empty())
      throw InternalError(fmt::format("the library has no {}{}", name, check::describe(arguments)));
    return {instances_.callee(choices.front()), choices.front().match.result};
  }

 private:
  syntax::ParsedProgram parsed_;
  Diagnostics diagnostics_;
  mutable std::mutex mutex_;
  mutable check::Instances instances_{check::LibraryIndex::standard()};
};

}  // namespace

std::shared_ptr<const CheckedProgram> check_source(SourceFile source,
                                                   std::span<const std::filesystem::path> include_paths) {
  return std::make_shared<const Checked>(syntax::parse_program(std::move(source), include_paths));
}

std::shared_ptr<const CheckedProgram> check_file(const std::filesystem::path& path,
                                                 std::span<const std::filesystem::path> include_paths) {
  return check_source(syntax::read_source(path), include_paths);
}

}  // namespace jrjc

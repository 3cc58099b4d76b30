#include "runtime/spaces/edited_program.h"

namespace jrjc {
namespace {

class EditedProgram final : public CheckedProgram {
 public:
  EditedProgram(std::shared_ptr<const CheckedProgram> whole, const std::string& description,
                const std::function<void(ast::Program&)>& edit)
      : whole_(std::move(whole)),
        tree_(whole_->tree()),
        sources_(whole_->sources().begin(), whole_->sources().end()) {
    edit(tree_);
    sources_.push_back(std::make_shared<SourceFile>(SourceFile{"<" + description + ">", description}));
  }

  [[nodiscard]] const ast::Program& tree() const override { return tree_; }
  [[nodiscard]] std::span<const std::shared_ptr<const SourceFile>> sources() const override {
    return sources_;
  }
  [[nodiscard]] std::span<const std::string> warnings() const override { return whole_->warnings(); }
  [[nodiscard]] Resolution library_function(std::string_view name,
                                            std::span<const Type> arguments) const override {
    return whole_->library_function(name, arguments);
  }

 private:
  std::shared_ptr<const CheckedProgram> whole_;
  ast::Program tree_;
  std::vector<std::shared_ptr<const SourceFile>> sources_;
};

}  // namespace

std::shared_ptr<const CheckedProgram> edit_program(std::shared_ptr<const CheckedProgram> whole,
                                                   const std::string& description,
                                                   const std::function<void(ast::Program&)>& edit) {
  return std::make_shared<EditedProgram>(std::move(whole), description, edit);
}

}  // namespace jrjc

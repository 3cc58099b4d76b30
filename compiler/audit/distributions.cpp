// Reads the annotations `@support`, `@centre` and `@arguments` of each `_lpdf` in stdlib/.

#include "compiler/audit/distributions.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>

#include "compiler/check/library_index.h"
#include "compiler/check/names.h"
#include "compiler/syntax/type_names.h"
#include "compiler/terms/symbolic.h"
#include "jrjc/error.h"

namespace jrjc::audit {
namespace {

[[noreturn]] void report(const ast::Function& density, const std::string& fault) {
  throw InternalError(to_string(density.location) + ": '" + density.name + "' " + fault);
}

char point_letter(const ast::Function& density, const std::string& word) {
  if (word == "0" || word == "1") return word[0];
  if (density.parameters.size() > 1 && word == density.parameters[1].name) return 'a';
  if (density.parameters.size() > 2 && word == density.parameters[2].name) return 'b';
  report(density, "names '" + word + "', which is not 0, 1 or one of its first two arguments");
}

char argument_letter(const ast::Function& density, const std::string& word) {
  if (word == "real") return 'r';
  if (word == "positive") return 'p';
  if (word == "probability") return 'u';
  if (word == "constrained") return 'm';
  report(density, "has the unknown word '" + word + "' in @arguments");
}

ast::Constraint space_named(const ast::Function& density, const std::string& word) {
  const auto* type = std::ranges::find(syntax::type_names, word, &syntax::TypeName::name);
  if (type == syntax::type_names.end()) report(density, "has the unknown type '" + word + "' in @support");
  return type->constraint;
}

/// A distribution, with the text to which it refers.
class Stated {
 public:
  Stated(const Stated&) = delete;
  Stated& operator=(const Stated&) = delete;

  explicit Stated(const syntax::LibraryOverload& overload) {
    const auto& [density, annotations] = overload;
    const std::vector<std::string>& support = annotations.support;
    if (support.empty() || support.size() > 2) report(density, "needs a @support of two ends or one type");
    if (support[0] == "none") return;
    if (annotations.arguments.size() + 1 != density.parameters.size())
      report(density, "needs a word in @arguments for each argument after the variate");
    for (const std::string& word : annotations.arguments) arguments_ += argument_letter(density, word);

    Distribution found{.name = check::stem(density.name), .arguments = arguments_};
    if (support.size() == 1) {
      found.is_univariate = false;
      found.space = space_named(density, support[0]);
    } else {
      if (support[0] != "-inf") found.lower = point_letter(density, support[0]);
      if (support[1] != "inf") found.upper = point_letter(density, support[1]);
      if (!annotations.centre.empty()) found.centre = point_letter(density, annotations.centre[0]);
    }
    distribution_ = found;
  }

  [[nodiscard]] const Distribution* get() const { return distribution_ ? &*distribution_ : nullptr; }

 private:
  std::string arguments_;
  std::optional<Distribution> distribution_;
};

/// Each is read on first use, so that a model pays for parsing only the densities that it names.
const Distribution* stated_by(const check::LibraryEntry& entry) {
  static std::mutex mutex;
  static std::map<const check::LibraryEntry*, Stated> known;
  const syntax::LibraryOverload& overload = entry.overloads().front();
  const std::scoped_lock lock(mutex);
  return known.try_emplace(&entry, overload).first->second.get();
}

}  // namespace

const Distribution* find_distribution(const ast::Expression& call) {
  const ast::Call* node = library_call(call);
  if (node == nullptr || !check::is_conditional(node->name)) return nullptr;
  const auto entries = check::LibraryIndex::standard().find(std::string(check::stem(node->name)) + "_lpdf");
  return entries.empty() ? nullptr : stated_by(*entries.front());
}

std::string argument_ranges(const ast::Expression& call) {
  if (const Distribution* distribution = find_distribution(call)) return std::string(distribution->arguments);
  const ast::Call* node = library_call(call);
  if (node == nullptr || !check::is_conditional(node->name)) return {};
  const auto entries = check::LibraryIndex::standard().find(std::string(check::stem(node->name)) + "_lpmf");
  if (entries.empty()) return {};
  const auto& [density, annotations] = entries.front()->overloads().front();
  std::string letters;
  for (const std::string& word : annotations.arguments) letters += argument_letter(density, word);
  return letters;
}

std::optional<ast::Expression> table_value(char letter, const ast::Call& call) {
  if (letter == '-') return std::nullopt;
  if (letter == 'a' || letter == 'b') return call.arguments[letter == 'a' ? 1 : 2];
  return ast::Expression{ast::IntLiteral{letter - '0'}, {}, {BaseType::Int}};
}

}  // namespace jrjc::audit

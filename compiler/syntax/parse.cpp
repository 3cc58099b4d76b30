#include "compiler/syntax/parse.h"

#include <algorithm>
#include <array>
#include <map>

#include "compiler/syntax/builder.h"

namespace jrjc::syntax {
namespace {

struct BlockKind {
  std::string_view name;
  std::vector<ast::Statement> ast::Program::* statements;
  Placement placement;
};

constexpr auto block_kinds = std::to_array<BlockKind>({
    {"functions", nullptr, Placement::Local},
    {"data", &ast::Program::data, Placement::Input},
    {"transformed data", &ast::Program::transformed_data, Placement::Block},
    {"parameters", &ast::Program::parameters, Placement::Input},
    {"transformed parameters", &ast::Program::transformed_parameters, Placement::Block},
    {"model", &ast::Program::model, Placement::Local},
    {"generated quantities", &ast::Program::generated_quantities, Placement::Block},
});

std::vector<ast::Function> build_functions(Builder& builder,
                                           const std::vector<Grammar::FunctionContext*>& rules) {
  std::vector<ast::Function> functions;
  functions.reserve(rules.size());
  for (auto* rule : rules) functions.push_back(build_function(builder, rule));
  return functions;
}

ast::Program build_program(Builder& builder, Grammar::ProgramContext* rule) {
  ast::Program program;
  const BlockKind* previous = nullptr;
  for (auto* block : rule->programBlock()) {
    const std::string name =
        block->blockName() == nullptr ? "functions" : builder.parser.text(block->blockName());
    const BlockKind* kind = std::ranges::find(block_kinds, name, &BlockKind::name);
    const Location& location = builder.parser.token(block->start).location;
    if (kind == previous) {
      builder.diagnostics.error(location, "a program has only one '{}' block", name);
    } else if (previous != nullptr && kind < previous) {
      builder.diagnostics.error(location, "the '{}' block must come before '{}'", name, previous->name);
    }
    previous = kind;
    if (kind->statements == nullptr) {
      program.functions = build_functions(builder, block->function());
    } else {
      program.*kind->statements = build_statements(builder, block->statement(), kind->placement);
    }
  }
  return program;
}

/// A library definition, split after its annotations.
struct Template {
  Annotations annotations;
  ast::Function::Origin origin = ast::Function::Origin::Library;
  /// For each `@for` variable, the tokens of each of its types.
  std::map<std::string_view, std::vector<std::vector<Token>>> variables;
  std::size_t overloads = 1;
  std::vector<Token> tokens;
};

void read_annotation(const Token& name, std::vector<std::string> words, Template& result) {
  if (name.text == "elementwise") {
    result.annotations.elementwise = true;
  } else if (name.text == "over_arrays") {
    result.annotations.over_arrays = true;
  } else if (name.text == "generic") {
    result.annotations.generic = true;
  } else if (name.text == "internal") {
    result.annotations.internal = true;
  } else if (name.text == "unchecked_if_empty") {
    result.annotations.unchecked_if_empty = true;
  } else if (name.text == "support") {
    result.annotations.support = std::move(words);
  } else if (name.text == "centre") {
    result.annotations.centre = std::move(words);
  } else if (name.text == "arguments") {
    result.annotations.arguments = std::move(words);
  } else if (name.text == "native") {
    result.origin = ast::Function::Origin::Native;
  } else if (name.text == "intrinsic") {
    result.origin = ast::Function::Origin::Intrinsic;
  } else {
    fail_at(name.location, fmt::format("there is no annotation '@{}'", name.text));
  }
}

Template read_template(const SourceRange& range) {
  Template result{.tokens = tokenize(range)};
  if (result.tokens.empty() || result.tokens.front().type != Grammar::AT) return result;
  TokenParser parser(result.tokens, {});
  auto* annotations = parser.grammar().annotations();
  for (auto* annotation : annotations->annotation()) {
    if (annotation->identifier() == nullptr) {
      std::vector<std::string> words;
      for (auto* word : annotation->annotationWord()) {
        words.emplace_back();
        for (const Token& token : parser.tokens(word)) words.back() += token.text;
      }
      read_annotation(parser.token(annotation->IDENTIFIER()->getSymbol()), std::move(words), result);
      continue;
    }
    auto& types = result.variables[parser.token(annotation->identifier()->start).text];
    for (auto* type : annotation->unsizedType()) {
      const auto tokens = parser.tokens(type);
      types.emplace_back(tokens.begin(), tokens.end());
    }
    result.overloads *= types.size();
  }
  result.tokens.erase(result.tokens.begin(), result.tokens.begin() + std::ssize(parser.tokens(annotations)));
  return result;
}

/// The tokens of one overload, with a type in place of each `@for` variable.
std::vector<Token> expand(const Template& definition, std::size_t overload) {
  std::map<std::string_view, std::span<const Token>> chosen;
  for (const auto& [variable, types] : definition.variables) {
    chosen[variable] = types[overload % types.size()];
    overload /= types.size();
  }
  std::vector<Token> tokens;
  for (const Token& token : definition.tokens) {
    const auto found = chosen.find(token.text);
    if (found == chosen.end()) {
      tokens.push_back(token);
      continue;
    }
    for (const Token& part : found->second) tokens.push_back({part.type, part.text, token.location});
  }
  return tokens;
}

}  // namespace

ParsedProgram parse_program(SourceFile source, std::span<const std::filesystem::path> include_paths) {
  auto [tokens, sources] = tokenize_program(std::move(source), include_paths);
  TokenParser parser(std::move(tokens), {sources.front(), 1, 1});
  Builder builder{parser};
  ast::Program tree =
      sources.front()->name.ends_with(".stanfunctions")
          ? ast::Program{build_functions(builder, parser.grammar().functionsFile()->function())}
          : build_program(builder, parser.grammar().program());
  builder.diagnostics.throw_errors();
  return {std::move(tree), std::move(sources)};
}

std::vector<LibraryOverload> parse_library_overloads(const SourceRange& definition) {
  const Template pattern = read_template(definition);
  std::vector<LibraryOverload> overloads;
  for (std::size_t overload = 0; overload < pattern.overloads; ++overload) {
    TokenParser parser(expand(pattern, overload), {definition.file, definition.line, 1});
    Builder builder{parser, true};
    overloads.push_back({build_signature(builder, parser.grammar().signature()), pattern.annotations});
    overloads.back().signature.origin = pattern.origin;
    builder.diagnostics.throw_errors();
  }
  return overloads;
}

ast::Function parse_library_function(const SourceRange& definition, std::size_t overload) {
  const Template pattern = read_template(definition);
  TokenParser parser(expand(pattern, overload), {definition.file, definition.line, 1});
  Builder builder{parser, true};
  ast::Function function = build_function(builder, parser.grammar().function());
  function.origin = pattern.origin;
  if (static_cast<bool>(function.body) != (function.origin == ast::Function::Origin::Library)) {
    builder.diagnostics.error(function.location, "a definition has either a body, '@native' or '@intrinsic'");
  }
  builder.diagnostics.throw_errors();
  return function;
}

}  // namespace jrjc::syntax

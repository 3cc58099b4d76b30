#include "compiler/syntax/fragments.h"

#include <algorithm>

#include "compiler/syntax/builder.h"
#include "compiler/syntax/limits.h"

namespace jrjc::syntax {
namespace {

/// Their text lies within `fragment`.
std::vector<Token> tokens_of(const Fragment& fragment) {
  const auto file =
      std::make_shared<const SourceFile>(SourceFile{to_string(fragment.location), fragment.text});
  std::vector<Token> tokens = tokenize({file, 0, file->text.size()});
  // Past an escape, the string's columns are no longer the file's.
  const std::size_t first_escape = fragment.text.find_first_of("\"\\\n\r\t");
  for (Token& token : tokens) {
    const auto offset = static_cast<std::size_t>(token.text.data() - file->text.data());
    token.text = std::string_view(fragment.text).substr(offset, token.text.size());
    const int column = offset < first_escape ? token.location.column : 0;
    token.location = {fragment.location.file, fragment.location.line, fragment.location.column + column,
                      column > 0 ? token.location.length : 1};
  }
  return tokens;
}

void end_statement(std::vector<Token>& tokens, const Location& fallback) {
  Location end = tokens.empty() ? fallback : tokens.back().location;
  end.column += std::exchange(end.length, 1);
  tokens.push_back({Grammar::SEMICOLON, ";", end});
}

/// `tokens` is not empty.
std::vector<ast::Statement> parse_block(std::vector<Token> tokens, Placement placement) {
  const Location end = tokens.back().location;
  if (tokens.size() > max_tokens) fail_at(end, fmt::format("a map may have at most {} tokens", max_tokens));
  tokens.insert(tokens.begin(), {Grammar::LEFT_BRACE, "{", tokens.front().location});
  tokens.push_back({Grammar::RIGHT_BRACE, "}", end});
  const std::size_t count = tokens.size();
  TokenParser parser(std::move(tokens), end);
  auto* block = parser.grammar().block();
  if (parser.tokens(block).size() < count)
    fail_at(parser.token(block->stop).location, "this '}' closes nothing");
  Builder builder{parser};
  std::vector<ast::Statement> statements = build_statements(builder, block->statement(), placement);
  builder.diagnostics.throw_errors();
  return statements;
}

std::vector<ast::Statement> parse_list(std::span<const Fragment> fragments, Placement placement) {
  std::vector<Token> tokens;
  for (const Fragment& fragment : fragments) {
    std::ranges::move(tokens_of(fragment), std::back_inserter(tokens));
    end_statement(tokens, fragment.location);
    if (tokens.size() > max_tokens) break;
  }
  return tokens.empty() ? std::vector<ast::Statement>() : parse_block(std::move(tokens), placement);
}

}  // namespace

std::vector<ast::Statement> parse_statements(std::span<const Fragment> fragments) {
  return parse_list(fragments, Placement::Local);
}

std::vector<ast::Statement> parse_data(std::span<const Fragment> fragments) {
  return parse_list(fragments, Placement::Input);
}

ast::Expression parse_expression(const Fragment& fragment) {
  std::vector<Token> tokens = tokens_of(fragment);
  tokens.insert(tokens.begin(), {Grammar::RETURN, "return", fragment.location});
  end_statement(tokens, fragment.location);
  std::vector<ast::Statement> statements = parse_block(std::move(tokens), Placement::Local);
  auto& value = std::get<ast::Return>(statements.front().node).value;
  if (statements.size() > 1 || !value) fail_at(fragment.location, "expected one expression");
  return std::move(*value);
}

std::optional<ParsedDraw> parse_draw(const Fragment& fragment) {
  std::vector<Token> tokens = tokens_of(fragment);
  const auto tilde = std::ranges::find(tokens, std::size_t{Grammar::TILDE}, &Token::type);
  if (tilde == tokens.end() || tokens.front().type != Grammar::TYPE_NAME) return std::nullopt;
  // `real u ~ ...` is read as `real u; u ~ ...;`.
  tokens.insert(tilde, {{Grammar::SEMICOLON, ";", tilde->location}, *std::prev(tilde)});
  end_statement(tokens, fragment.location);
  std::vector<ast::Statement> statements = parse_block(std::move(tokens), Placement::Local);
  auto* declaration = std::get_if<ast::Declaration>(&statements.front().node);
  auto* distribution = std::get_if<ast::Tilde>(&statements.back().node);
  if (statements.size() != 2 || declaration == nullptr || distribution == nullptr || declaration->initial ||
      distribution->lower || distribution->upper)
    return std::nullopt;
  return ParsedDraw{std::move(*declaration), std::move(distribution->density)};
}

ParsedProgram parse_functions(SourceFile source, std::span<const std::filesystem::path> include_paths) {
  auto [tokens, sources] = tokenize_program(std::move(source), include_paths);
  TokenParser parser(std::move(tokens), {sources.front(), 1, 1});
  Builder builder{parser};
  ast::Program tree;
  for (auto* rule : parser.grammar().functionsFile()->function())
    tree.functions.push_back(build_function(builder, rule));
  builder.diagnostics.throw_errors();
  return {std::move(tree), std::move(sources)};
}

}  // namespace jrjc::syntax

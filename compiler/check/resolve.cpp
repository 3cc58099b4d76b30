#include "compiler/check/resolve.h"

#include <algorithm>

#include "compiler/check/context.h"

namespace jrjc::check {
namespace {

/// Lower is better.
auto library_rank(const Choice& choice) {
  return std::tuple(choice.match.broadcast_arguments, choice.match.promotions,
                    choice.candidate.annotations.generic);
}

}  // namespace

std::vector<Candidate> library_candidates(const LibraryIndex& index, std::string_view name,
                                          bool with_internal, bool with_complex) {
  const auto entries = index.find(name);
  const bool skips_complex = !with_complex && !std::ranges::all_of(entries, &LibraryEntry::is_complex);
  std::vector<Candidate> candidates;
  for (const LibraryEntry* entry : entries) {
    if (skips_complex && entry->is_complex()) continue;
    std::size_t position = 0;
    for (const auto& [signature, annotations] : entry->overloads()) {
      if (with_internal || !annotations.internal)
        candidates.push_back({&signature, annotations, entry, position});
      ++position;
    }
  }
  return candidates;
}

std::vector<Choice> choose(std::span<const Candidate> candidates, std::span<const Argument> arguments) {
  std::vector<Choice> choices;
  std::optional<Choice> library;
  for (const Candidate& candidate : candidates) {
    auto outcome = match(*candidate.signature, candidate.annotations, arguments);
    if (!std::holds_alternative<Match>(outcome)) continue;
    Choice choice{candidate, std::get<Match>(std::move(outcome))};
    if (candidate.entry == nullptr) {
      choices.push_back(std::move(choice));
    } else if (!library || library_rank(choice) < library_rank(*library)) {
      library = std::move(choice);
    }
  }
  if (library) choices.push_back(*std::move(library));
  if (choices.size() > 1) {
    const auto cost = [](const Choice& choice) { return choice.match.promotions; };
    const int least = cost(*std::ranges::min_element(choices, {}, cost));
    std::erase_if(choices, [&](const Choice& choice) { return cost(choice) > least; });
  }
  return choices;
}

std::vector<Choice> choose_in_library(const LibraryIndex& index, std::string_view name, bool with_internal,
                                      std::span<const Argument> arguments) {
  std::vector<Choice> choices = choose(library_candidates(index, name, with_internal), arguments);
  if (choices.empty()) choices = choose(library_candidates(index, name, with_internal, true), arguments);
  return choices;
}

std::string explain_misses(std::span<const Candidate> candidates, std::span<const Argument> arguments) {
  constexpr std::size_t shown = 4;
  // The later a signature fails, the nearer it is.
  std::multimap<std::tuple<bool, std::size_t, Mismatch::Reason>, std::string, std::greater<>> misses;
  for (const Candidate& candidate : candidates) {
    const ast::Function& signature = *candidate.signature;
    const auto outcome = match(signature, candidate.annotations, arguments);
    if (const auto* miss = std::get_if<Mismatch>(&outcome)) {
      misses.emplace(
          std::tuple(miss->reason != Mismatch::Reason::Count, miss->argument, miss->reason),
          fmt::format("\n  {}\n    {}", describe(signature), describe(*miss, signature, arguments)));
    }
  }
  std::string text;
  std::size_t count = 0;
  for (const auto& [nearness, lines] : misses) {
    if (count++ < shown) text += lines;
  }
  if (misses.size() > shown) text += fmt::format("\n  and {} more", misses.size() - shown);
  return text;
}

const ast::Function& Instances::get(const Candidate& candidate, const Type& generic) {
  const auto [place, is_new] =
      functions_.try_emplace({candidate.entry, candidate.overload, to_string(generic)});
  if (!is_new) {
    if (!place->second) fail_at(candidate.signature->location, "a library function cannot call itself");
    return *place->second;
  }
  try {
    auto function = std::make_unique<ast::Function>(
        syntax::parse_library_function(candidate.entry->range(), candidate.overload));
    function->result = substitute(function->result, generic);
    for (ast::Parameter& parameter : function->parameters)
      parameter.type = substitute(parameter.type, generic);
    Diagnostics diagnostics;
    Context context{diagnostics, *this};
    check_function_body(context, *function);
    diagnostics.throw_errors();
    place->second = std::move(function);
  } catch (...) {
    functions_.erase(place);
    throw;
  }
  return *place->second;
}

ast::Callee Instances::callee(const Choice& choice) {
  if (choice.candidate.entry == nullptr) return {choice.candidate.signature};
  return {&get(choice.candidate, choice.match.generic), choice.match.broadcast};
}

}  // namespace jrjc::check

#include "runtime/cli/suggest.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>
#include <utility>

namespace jrjc::cli {
namespace {

using Synonym = std::pair<std::string_view, std::string_view>;

/// What CmdStan, its interfaces and BUGS call things, as `letters_of` gives it.
constexpr auto synonyms = std::to_array<Synonym>({
    {"adaptdelta", "targetaccept"},
    {"algorithm", "sampler"},
    {"burnin", "warmup"},
    {"cores", "threads"},
    {"d", "data"},
    {"delta", "targetaccept"},
    {"diagnose", "summary"},
    {"draws", "samples"},
    {"file", "data"},
    {"fit", "sample"},
    {"id", "firstchain"},
    {"iter", "samples"},
    {"iterations", "samples"},
    {"itersampling", "samples"},
    {"o", "output"},
    {"parallelchains", "threads"},
    {"plot", "report"},
    {"run", "sample"},
    {"v", "version"},
});

std::string letters_of(std::string_view word) {
  std::string letters;
  for (const unsigned char character : word) {
    if (std::isalnum(character) != 0) letters += static_cast<char>(std::tolower(character));
  }
  return letters;
}

/// Sorted, with a pair for the start and one for the end.
std::vector<std::string> letter_pairs(const std::string& letters) {
  const std::string padded = ' ' + letters + ' ';
  std::vector<std::string> pairs;
  for (std::size_t i = 0; i + 1 < padded.size(); ++i) pairs.push_back(padded.substr(i, 2));
  std::ranges::sort(pairs);
  return pairs;
}

/// Dice's coefficient, from 0 to 1. Unlike an edit distance, it forgives a missing or an added word.
double likeness(const std::string& first, const std::string& second) {
  const std::vector<std::string> left = letter_pairs(first);
  const std::vector<std::string> right = letter_pairs(second);
  std::vector<std::string> shared;
  std::ranges::set_intersection(left, right, std::back_inserter(shared));
  return 2.0 * static_cast<double>(shared.size()) / static_cast<double>(left.size() + right.size());
}

std::string_view likely_meant(std::string_view word, std::span<const std::string> known) {
  std::string letters = letters_of(word);
  if (const auto* synonym = std::ranges::find(synonyms, letters, &Synonym::first);
      synonym != synonyms.end()) {
    letters = synonym->second;
  }
  std::string_view best;
  double best_likeness = 0.39;
  for (const std::string& candidate : known) {
    if (const double value = likeness(letters, letters_of(candidate)); value > best_likeness) {
      best = candidate;
      best_likeness = value;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, std::span<const std::string> known) {
  const std::string_view meant = likely_meant(word, known);
  return meant.empty() ? "" : fmt::format("; did you mean '{}'?", meant);
}

bool takes(const CommandWords& command, const std::string& flag) {
  return std::ranges::find(command.flags, flag) != command.flags.end();
}

}  // namespace

std::string explain_unknown_command(std::string_view word, std::span<const CommandWords> commands) {
  std::vector<std::string> names;
  for (const CommandWords& command : commands) names.push_back(command.name);
  const std::vector<std::string> flags{"--help", "--version"};
  if (word.starts_with('-') && !likely_meant(word, flags).empty()) {
    return fmt::format("there is no flag '{}'{}", word, suggestion(word, flags));
  }
  if (word.starts_with('-') || word.find('.') != std::string_view::npos) {
    return fmt::format("a command must come before '{}': {}", word, fmt::join(names, ", "));
  }
  names.insert(names.end(), flags.begin(), flags.end());
  return fmt::format("there is no command '{}'{}", word, suggestion(word, names));
}

std::string explain_unknown_flag(const std::string& flag, const CommandWords& command,
                                 std::span<const CommandWords> commands) {
  if (takes(command, flag)) return flag + " must come after the command";
  std::vector<std::string_view> owners;
  for (const CommandWords& other : commands) {
    if (takes(other, flag)) owners.push_back(other.name);
  }
  if (!owners.empty()) return fmt::format("{} is only for these commands: {}", flag, fmt::join(owners, ", "));
  return fmt::format("there is no flag '{}'{}", flag, suggestion(flag, command.flags));
}

std::string explain_setting(std::string_view word, const CommandWords& command) {
  return fmt::format("'{}' is not a file, and settings are given as flags{}", word,
                     suggestion(word.substr(0, word.find('=')), command.flags));
}

}  // namespace jrjc::cli

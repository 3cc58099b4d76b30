#include "runtime/cli/suggest.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>
#include <utility>
#include <vector>

namespace jrjc::cli {
namespace {

using Synonym = std::pair<std::string_view, std::string_view>;

/// What CmdStan, its interfaces and BUGS call things, as `letters_of` gives it.
constexpr auto synonyms = std::to_array<Synonym>({
    {"adaptdelta", "targetaccept"},
    {"algorithm", "sampler"},
    {"burnin", "warmup"},
    {"cores", "threads"},
    {"draws", "samples"},
    {"fit", "sample"},
    {"id", "firstchain"},
    {"iter", "samples"},
    {"iterations", "samples"},
    {"itersampling", "samples"},
    {"o", "output"},
    {"parallelchains", "threads"},
    {"plot", "report"},
    {"run", "sample"},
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

}  // namespace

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

}  // namespace jrjc::cli

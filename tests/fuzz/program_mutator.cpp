// Changes to bytes seldom leave a program valid. Changes to words and lines often do, and so reach the
// optimiser and the generated code.

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

enum class Kind : std::uint8_t { Name, Number, Operator, Other };

struct Word {
  std::size_t start, size;
  Kind kind;
};

Kind kind_of(unsigned char byte) {
  if (std::isalpha(byte) != 0 || byte == '_') return Kind::Name;
  if (std::isdigit(byte) != 0) return Kind::Number;
  return std::string_view("+-*/^").find(static_cast<char>(byte)) == std::string_view::npos ? Kind::Other
                                                                                           : Kind::Operator;
}

std::vector<Word> words_of(const std::string& text) {
  std::vector<Word> words;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const Kind kind = kind_of(static_cast<unsigned char>(text[at]));
    if (kind == Kind::Other) continue;
    const bool continues =
        !words.empty() && words.back().start + words.back().size == at &&
        (words.back().kind == kind || (words.back().kind == Kind::Name && kind == Kind::Number));
    if (!continues) words.push_back({at, 0, kind});
    ++words.back().size;
  }
  return words;
}

class Mutator {
 public:
  Mutator(std::string text, unsigned seed) : text_(std::move(text)), random_(seed) {}

  std::string mutated() {
    const std::vector<Word> words = words_of(text_);
    if (words.empty()) return text_;
    const Word word = pick(words);
    const Word other = pick(words);
    const Word line = line_of(word);
    switch (random_() % 8) {
      case 0: return text_.erase(line.start, line.size);
      case 1: return text_.insert(line.start, spelling(line_of(other)));
      case 2: return text_.insert(line.start, pick(headings));
      default: return text_.replace(word.start, word.size, substitute(word, other));
    }
  }

 private:
  static constexpr std::array headings{"for (i_ in 1:3) ", "for (i_ in 2:0) ", "if (target() < 0) ",
                                       "while (0) "};
  static constexpr std::array numbers{"0",  "1",    "2",     "3",          "4",    "9",
                                      "17", "(-1)", "65536", "2147483647", "1e308"};
  static constexpr std::array operators{"+", "-",   "*", "/",  "^",  ".*", "./",
                                        "%", "%/%", "<", "==", "&&", ":"};
  static constexpr std::array suffixes{"[1]", "[2:]", "[:0]", "[{3, 1, 3}]", "[:, 1]", "[4]", "'"};
  static constexpr std::array functions{
      "exp",     "log",       "sum",      "square",         "abs", "size", "max",
      "reverse", "to_vector", "sort_asc", "cumulative_sum", "-"};

  template <class Choices>
  typename Choices::value_type pick(const Choices& choices) {
    return choices[random_() % choices.size()];
  }

  [[nodiscard]] std::string spelling(Word word) const { return text_.substr(word.start, word.size); }

  [[nodiscard]] Word line_of(Word word) const {
    const std::size_t start = text_.rfind('\n', word.start) + 1;
    return {start, std::min(text_.find('\n', start), text_.size() - 1) + 1 - start, Kind::Other};
  }

  std::string substitute(Word word, Word other) {
    if (word.kind == Kind::Operator) return pick(operators);
    if (word.kind == Kind::Number && random_() % 2 == 0) return pick(numbers);
    switch (random_() % 5) {
      case 0: return spelling(word) + pick(suffixes);
      case 1: return pick(functions) + ("(" + spelling(word) + ")");
      case 2: return "(" + spelling(word) + pick(operators) + spelling(other) + ")";
      default: return spelling(other);
    }
  }

  std::string text_;
  std::minstd_rand random_;
};

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  if (seed % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  return Mutator({data, data + size}, seed).mutated().copy(reinterpret_cast<char*>(data), most);
}

#include "compiler/audit/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <locale>
#include <memory>
#include <utility>

namespace jrjc::audit {

double Amount::value(std::span<const double> answers) const {
  if (!answer) return factor;
  return *answer < answers.size() ? factor * answers[*answer] : std::numeric_limits<double>::quiet_NaN();
}

Probe::Probe(const CheckedProgram& model) {
  const auto uses_prefix = [&](const auto& file) { return file->text.find(prefix_) != std::string::npos; };
  for (int attempt = 1; std::ranges::any_of(model.sources(), uses_prefix); ++attempt)
    prefix_ = fmt::format("audit{}_", attempt);
}

Amount Probe::sum(std::string_view expression, const Frames& frames) {
  double number = 0;
  const char* const end = std::to_address(expression.end());
  const bool is_number = expression.find_first_not_of("0123456789.") == std::string_view::npos &&
                         std::from_chars(std::to_address(expression.begin()), end, number).ptr == end;
  if (is_number && frames.empty()) return {number};
  return run(fmt::format("{}{} += {};", to_source(frames), name("sum"), expression));
}

Amount Probe::run(std::string_view statements) {
  statements_ += fmt::format("  real {0}{1};\n  {{ real {2} = 0; {3} {0}{1} = {2}; }}\n", prefix_, questions_,
                             name("sum"), statements);
  return {1, questions_++};
}

std::set<std::string> Probe::words() const {
  std::set<std::string> words;
  std::string word;
  for (const char character : statements_) {
    if (std::isalnum(character, std::locale::classic()) || character == '_') {
      word += character;
    } else if (!word.empty()) {
      words.insert(std::exchange(word, {}));
    }
  }
  return words;
}

std::string Probe::source() const { return "generated quantities {\n" + statements_ + "}\n"; }

}  // namespace jrjc::audit

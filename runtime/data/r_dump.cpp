#include "runtime/data/r_dump.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <optional>
#include <sstream>

#include "jrjc/error.h"
#include "runtime/data/r_tokens.h"
#include "runtime/data/r_value.h"
#include "support/ascii.h"

namespace jrjc {
namespace {

using Kind = RTokens::Kind;

std::optional<double> number_in(std::string_view word) {
  if (word == "TRUE" || word == "T") return 1;
  if (word == "FALSE" || word == "F") return 0;
  if (word.ends_with('L') || word.ends_with('l')) word.remove_suffix(1);
  return parse_number(word);
}

/// Reads values by recursive descent. Each function appends to the value that it is given, as R's `c` would.
class Parser {
 public:
  Parser(std::istream& input, const std::string& origin) : tokens_(input, origin) {}

  [[nodiscard]] bool at_end() const { return tokens_.kind() == Kind::End; }

  /// Reads `name <-`.
  std::string name() {
    if (tokens_.kind() != Kind::Word && tokens_.kind() != Kind::Quoted) tokens_.refuse("a variable's name");
    if (tokens_.kind() == Kind::Word && is_digit(tokens_.text()[0])) tokens_.refuse("a variable's name");
    if (++names_ > max_names_in_file)
      refuse_limit(fmt::format("there are more than {} names", max_names_in_file));
    name_ = tokens_.text();
    place_ = tokens_.place();
    tokens_.advance();
    if (!tokens_.accept("=")) tokens_.expect("<-");
    return name_;
  }

  std::shared_ptr<RValue> value() {
    auto value = std::make_shared<RValue>(place_);
    expression(*value, 0);
    tokens_.accept(";");
    return value;
  }

 private:
  /// A word or a text that has been passed, since only what follows says whether it is a name.
  struct Lead {
    Kind kind;
    std::string text;
  };

  Lead take() {
    Lead lead{tokens_.kind(), tokens_.text()};
    if (lead.kind != Kind::Word && lead.kind != Kind::Quoted && !tokens_.is("-") && !tokens_.is("+"))
      tokens_.refuse("a value");
    tokens_.advance();
    return lead;
  }

  void expression(RValue& value, std::size_t depth) { expression(take(), value, depth); }

  void expression(const Lead& lead, RValue& value, std::size_t depth) {
    if (lead.kind == Kind::Quoted) {
      value.texts.push_back(lead.text);
      return fault(value, quoted_text(lead.text) + ", which is not a number");
    }
    if (lead.kind == Kind::Word && tokens_.accept("(")) return call(lead.text, value, depth + 1);
    if (lead.text == "NULL") return;
    const std::optional<double> first = number(lead, value);
    if (!tokens_.accept(":")) {
      count(1);
      return value.append(first.value_or(0));
    }
    const std::optional<double> last = number(take(), value);
    if (!first || !last) return;
    if (*first != std::floor(*first) || *last != std::floor(*last))
      return fault(value, "a range whose ends are not whole numbers");
    value.append_run(*first, *last < *first ? -1 : 1, count(std::abs(*last - *first) + 1));
  }

  std::optional<double> number(const Lead& lead, RValue& value) {
    const bool is_signed = lead.kind == Kind::Symbol;
    if (is_signed && tokens_.kind() != Kind::Word) tokens_.refuse("a number");
    const std::string word = is_signed ? take().text : lead.text;
    if (const auto magnitude = number_in(word)) return lead.text == "-" ? -*magnitude : *magnitude;
    fault(value, quoted_text(word) + (word == "NA" || word.starts_with("NA_")
                                          ? "; a model cannot read a missing value"
                                          : ", which is not a number"));
    return std::nullopt;
  }

  /// Passes each argument's name, which may be empty, and the first token of its value.
  void arguments(const auto& read) {
    if (tokens_.accept(")")) return;
    do {
      const Lead lead = take();
      if (lead.kind != Kind::Symbol && tokens_.accept("=")) {
        read(lead.text, take());
      } else {
        read(std::string(), lead);
      }
    } while (tokens_.accept(","));
    if (!tokens_.accept(")")) tokens_.refuse("\",\" or \")\"");
  }

  void call(const std::string& function, RValue& value, std::size_t depth) {
    if (depth > max_nesting) refuse_limit(fmt::format("nesting is deeper than {} levels", max_nesting));
    if (function == "structure") return structure(value, depth);
    if (function == "integer" || function == "double" || function == "numeric" || function == "logical") {
      RValue length(place_);
      arguments([&](const std::string&, const Lead& lead) { expression(lead, length, depth); });
      const auto sizes = length.as_sizes();
      if (!sizes || sizes->size() > 1) return fault(value, function + "() without a whole length");
      value.append_run(0, 0, count(sizes->empty() ? 0 : static_cast<double>(sizes->front())));
    } else {
      if (function != "c")
        fault(value, quoted_text(function + "(...)") + ", which is not an array of numbers");
      arguments([&](const std::string&, const Lead& lead) { expression(lead, value, depth); });
      value.shape.reset();
    }
  }

  void structure(RValue& value, std::size_t depth) {
    bool has_data = false;
    arguments([&](const std::string& key, const Lead& lead) {
      if (key.empty() || key == ".Data") {
        if (std::exchange(has_data, true)) fault(value, "a structure with two sets of values");
        return expression(lead, value, depth);
      }
      if ((key == ".Dimnames" || key == "dimnames") && lead.text == "list" && tokens_.accept("("))
        return dimension_names(value, depth);
      RValue attribute(place_);
      expression(lead, attribute, depth);
      if (key != ".Dim" && key != "dim") return;
      value.shape = attribute.as_sizes();
      if (!value.shape) fault(value, "a structure whose dimensions are not whole numbers");
    });
    double size = 1;
    for (const std::int64_t extent : value.shape.value_or(std::vector<std::int64_t>()))
      size *= static_cast<double>(extent);
    if (value.shape && size != static_cast<double>(value.size())) {
      fault(value, fmt::format("a structure of {} numbers, but its dimensions are those of {}", value.size(),
                               describe_shape(*value.shape)));
    }
  }

  void dimension_names(RValue& value, std::size_t depth) {
    std::size_t axis = 0;
    arguments([&](const std::string&, const Lead& lead) {
      RValue names(place_);
      expression(lead, names, depth + 1);
      if (axis < value.names.size()) value.names.at(axis++) = std::move(names.texts);
    });
  }

  void fault(RValue& value, const std::string& what) const {
    if (value.fault.empty())
      value.fault = fmt::format("{}: {} has {}", tokens_.place(), quoted_text(name_), what);
  }

  std::size_t count(double numbers) {
    numbers_ += numbers;
    if (!(numbers_ <= static_cast<double>(max_numbers_in_file)))
      refuse_limit(fmt::format("there are more than {} numbers", max_numbers_in_file));
    return static_cast<std::size_t>(numbers);
  }

  [[noreturn]] void refuse_limit(const std::string& reason) const {
    throw InputError(fmt::format("{}: {}, which is the limit", tokens_.place(), reason));
  }

  RTokens tokens_;
  /// Of the variable being read.
  std::string name_, place_;
  std::size_t names_ = 0;
  double numbers_ = 0;
};

}  // namespace

bool starts_as_r_dump(std::string_view text) {
  std::istringstream input{std::string(text)};
  try {
    Parser(input, "").name();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::vector<std::pair<std::string, std::shared_ptr<const BoundValue>>> read_r_dump(
    std::istream& input, const std::string& origin) {
  std::vector<std::pair<std::string, std::shared_ptr<const BoundValue>>> variables;
  for (Parser parser(input, origin); !parser.at_end();) {
    std::string name = parser.name();
    variables.emplace_back(std::move(name), parser.value());
  }
  return variables;
}

}  // namespace jrjc

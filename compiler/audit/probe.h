#pragma once

// The audit reasons about symbols. The numbers that it needs, it asks of a small program, the probe, which
// has the model's data and transformed data and is compiled like any other.

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "compiler/check/check.h"
#include "compiler/terms/control.h"

namespace jrjc::audit {

/// A number that is known, or is a multiple of one of the probe's answers.
struct Amount {
  double factor = 0;
  std::optional<std::size_t> answer;

  /// NaN if the probe could not be run, which leaves `answers` empty.
  [[nodiscard]] double value(std::span<const double> answers) const;
  [[nodiscard]] Amount times(double scale) const { return {factor * scale, answer}; }
};

class Probe {
 public:
  explicit Probe(const CheckedProgram& model);

  /// A name that the model does not use.
  [[nodiscard]] std::string name(std::string_view purpose) const { return prefix_ + std::string(purpose); }

  /// The sum of a real expression over the passes through `frames`. No question is asked for a plain number.
  Amount sum(std::string_view expression, const Frames& frames = {});
  /// What the statements add to `name("sum")`, which starts at zero.
  Amount run(std::string_view statements);

  [[nodiscard]] std::size_t questions() const { return questions_; }
  /// The words in the questions, among which are the variables that they read.
  [[nodiscard]] std::set<std::string> words() const;
  /// A `generated quantities` block with one real for each question.
  [[nodiscard]] std::string source() const;

 private:
  std::string prefix_ = "audit_";
  std::string statements_;
  std::size_t questions_ = 0;
};

}  // namespace jrjc::audit

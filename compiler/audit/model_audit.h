#pragma once

#include <memory>
#include <span>
#include <string>

#include "compiler/audit/findings.h"
#include "compiler/check/check.h"

namespace jrjc::audit {

/// The audit of one program: first as far as it goes without data, then with the probe's answers.
class ModelAudit {
 public:
  /// `own_variables` are the data that differ from those of the other models or members. If `is_sampled`, the
  /// members that will be probed show only some values of the containers among them.
  ModelAudit(std::shared_ptr<const CheckedProgram> program, std::span<const std::string> own_variables,
             bool is_sampled);
  ~ModelAudit();

  /// A program with no parameters whose draw is the answers. Null if none are needed.
  [[nodiscard]] std::shared_ptr<const CheckedProgram> probe() const;

  /// `answers` is empty if the probe failed. `model` and `member` together are unique within the space.
  [[nodiscard]] ModelFindings findings(std::string model, std::string member,
                                       std::span<const double> answers) const;

 private:
  struct Analysis;
  std::unique_ptr<const Analysis> analysis_;
};

}  // namespace jrjc::audit

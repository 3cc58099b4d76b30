#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>

#include "compiler/pipeline/pass.h"

namespace jrjc::pipeline {

struct RunnerOptions {
  /// Off, only the required passes run.
  bool optimizes = true;
  /// The names of passes or groups to leave out, and of those after which to print the function.
  std::set<std::string, std::less<>> skipped, printed;
  bool is_timed = false;
};

/// What a developer asks for in the variable JRJC_PASSES: any of `time`, `print=NAME` and `skip=NAME`, with
/// commas between them. Throws InputError for anything else.
RunnerOptions options_from_environment();

/// Runs passes, and verifies the function after each. What it prints goes to standard error.
class Runner {
 public:
  explicit Runner(RunnerOptions options) : options_(std::move(options)) {}

  void run(const Pass& pass, const Subject& subject);

  /// Runs a step that makes or changes several functions, and so is in no group and cannot be skipped. `step`
  /// returns them.
  void run(std::string_view name, const ir::Module& module,
           const std::function<std::vector<const ir::Function*>()>& step);

  /// If passes are timed, prints the runs and the time of each, the slowest first.
  void report(std::string_view title) const;

 private:
  struct Timing {
    std::size_t runs = 0;
    std::chrono::duration<double, std::milli> time{};
  };

  void timed(std::string_view name, const std::function<void()>& work);
  void verify(std::string_view name, const ir::Module& module, const ir::Function& function);
  void print(std::string_view name, const ir::Module& module, const ir::Function& function) const;

  RunnerOptions options_;
  std::map<std::string_view, Timing> timings_;
};

/// The names of the steps that are not in the table.
inline constexpr std::string_view lower_step = "lower";
inline constexpr std::string_view split_step = "split-stage";
inline constexpr std::string_view differentiate_step = "differentiate";
inline constexpr std::string_view batch_step = "batch";

}  // namespace jrjc::pipeline

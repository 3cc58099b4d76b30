#include "compiler/pipeline/runner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "compiler/ir/print.h"
#include "compiler/ir/verify.h"
#include "compiler/pipeline/pass_table.h"
#include "jrjc/error.h"

namespace jrjc::pipeline {

RunnerOptions options_from_environment() {
  RunnerOptions options;
  const char* text = std::getenv("JRJC_PASSES");
  if (text == nullptr) return options;
  std::set<std::string_view> names = pass_names();
  names.insert({lower_step, split_step, differentiate_step, batch_step});
  std::istringstream requests(text);
  for (std::string request; std::getline(requests, request, ',');) {
    const std::string name = request.substr(request.find('=') + 1);
    if (request == "time") {
      options.is_timed = true;
    } else if (request.starts_with("print=") && names.contains(name)) {
      options.printed.insert(name);
    } else if (request.starts_with("skip=") && names.contains(name)) {
      options.skipped.insert(name);
    } else {
      throw InputError(
          fmt::format("JRJC_PASSES has '{}'. Write time, print=NAME or skip=NAME, with one of {}", request,
                      fmt::join(names, ", ")));
    }
  }
  return options;
}

namespace {

[[noreturn]] void refuse_to_skip(std::string_view name) {
  throw InputError(fmt::format("JRJC_PASSES skips {}, without which no code can be made", name));
}

}  // namespace

void Runner::run(const Pass& pass, const Subject& subject) {
  // A skipped group still runs its required passes.
  const std::function<void(const Pass&, bool)> visit = [&](const Pass& step, bool optimizes) {
    if (options_.skipped.contains(step.name)) {
      if (step.is_required) refuse_to_skip(step.name);
      optimizes = false;
    }
    bool continues = true;
    if (step.rewrite) {
      if (!optimizes && !step.is_required) return;
      timed(step.name, [&] { continues = step.rewrite(subject); });
      if (continues) verify(step.name, subject.module, subject.function);
      print(step.name, subject.module, subject.function);
    }
    if (!continues) return;
    for (const Pass* next : step.steps) visit(*next, optimizes);
    if (!step.rewrite) print(step.name, subject.module, subject.function);
  };
  visit(pass, options_.optimizes);
}

void Runner::run(std::string_view name, const ir::Module& module,
                 const std::function<std::vector<const ir::Function*>()>& step) {
  if (options_.skipped.contains(name)) refuse_to_skip(name);
  std::vector<const ir::Function*> functions;
  timed(name, [&] { functions = step(); });
  for (const ir::Function* function : functions) {
    verify(name, module, *function);
    print(name, module, *function);
  }
}

void Runner::report(std::string_view title) const {
  if (!options_.is_timed) return;
  std::vector<std::pair<std::string_view, Timing>> rows(timings_.begin(), timings_.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.time; });
  std::string text = fmt::format("{:<20} {:>5} {:>9}\n", title, "runs", "ms");
  for (const auto& [name, timing] : rows)
    text += fmt::format("  {:<18} {:>5} {:>9.3f}\n", name, timing.runs, timing.time.count());
  fmt::print(stderr, "{}", text);
}

void Runner::timed(std::string_view name, const std::function<void()>& work) {
  if (!options_.is_timed) return work();
  const auto start = std::chrono::steady_clock::now();
  work();
  Timing& timing = timings_[name];
  timing.time += std::chrono::steady_clock::now() - start;
  ++timing.runs;
}

void Runner::verify(std::string_view name, const ir::Module& module, const ir::Function& function) {
  timed("verify", [&] { ir::verify(module, function, name); });
}

void Runner::print(std::string_view name, const ir::Module& module, const ir::Function& function) const {
  if (options_.printed.contains(name))
    fmt::print(stderr, "after {}:\n{}", name, ir::to_string(module, function));
}

}  // namespace jrjc::pipeline

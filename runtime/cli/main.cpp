#include <malloc.h>
#include <cstdio>
#include <exception>
#include <future>
#include <new>

#include "jrjc/compiled_model.h"
#include "jrjc/error.h"
#include "runtime/cli/commands.h"
#include "runtime/cli/signals.h"
#include "runtime/cli/terminal.h"
#include "support/threads.h"

namespace jrjc::cli {
namespace {

bool compiles(Command command) {
  return command != Command::Check && command != Command::Summary && command != Command::Report &&
         command != Command::Compare;
}

ExitStatus dispatch(const Arguments& arguments) {
  // If this fails or gets no thread, the first compilation does its work.
  std::future<void> preparation;
  if (compiles(arguments.command) && available_cores() > 1)
    preparation = std::async(std::launch::async | std::launch::deferred, prepare_compiler);
  switch (arguments.command) {
    case Command::Check: return run_check(arguments);
    case Command::Compile: return run_compile(arguments);
    case Command::Validate: return run_validate(arguments);
    case Command::Sample: return run_sample(arguments);
    case Command::Summary: return run_summary(arguments);
    case Command::Report: return run_report(arguments);
    case Command::Evidence: return run_evidence(arguments);
    case Command::Compare: return run_compare(arguments);
    case Command::Generate: return run_generate(arguments);
    case Command::LogDensity: break;
  }
  return run_log_density(arguments);
}

ExitStatus fail(ExitStatus status, const char* heading, const char* message) {
  show_line(std::string(heading) + message);
  return status;
}

void tune_heap() {
  // A thread's heap would otherwise grow a page at a time, with a system call for each.
  constexpr int heap_step = 1 << 21;
  mallopt(M_TOP_PAD, heap_step);
  // That stops glibc from raising these two as large blocks are freed, so they start at its limits.
  constexpr int largest_block_in_heap = 1 << 25;
  mallopt(M_MMAP_THRESHOLD, largest_block_in_heap);
  mallopt(M_TRIM_THRESHOLD, 2 * largest_block_in_heap);
}

ExitStatus run(int count, char** words) {
  tune_heap();
  handle_signals();
  try {
    const std::optional<Arguments> arguments = parse_arguments({words + 1, words + count});
    const ExitStatus status = arguments ? dispatch(*arguments) : ExitStatus::Done;
    flush_output();
    return status;
  } catch (const InputError& error) {
    return fail(ExitStatus::BadInput, "", error.what());
  } catch (const Interrupted& error) {
    return fail(ExitStatus::Interrupted, "jrjc: ", error.what());
  } catch (const InternalError& error) {
    return fail(ExitStatus::Failed, "jrjc: internal error, please report it: ", error.what());
  } catch (const std::bad_alloc&) {
    return fail(ExitStatus::Failed, "jrjc: ", "out of memory");
  } catch (const std::exception& error) {
    return fail(ExitStatus::Failed, "jrjc: ", error.what());
  }
}

}  // namespace

void flush_output() {
  if (std::fflush(stdout) != 0) throw RunError("cannot write to standard output");
}

}  // namespace jrjc::cli

int main(int count, char** words) { return static_cast<int>(jrjc::cli::run(count, words)); }

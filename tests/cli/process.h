#pragma once

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <chrono>
#include <thread>
#include <utility>

#include "tests/support/runs.h"

namespace jrjc::test {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct Outcome {
  /// Minus the signal, if one killed it.
  int status = 0;
  std::string out, err;
  long peak_kilobytes = 0;
};

/// The built program, running in a folder.
class Process {
 public:
  Process(const Folder& folder, Words words, rlim_t file_size_limit = RLIM_INFINITY) {
    words.insert(words.begin(), JRJC_PROGRAM);
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    const int out = open((streams_ / "out").c_str(), O_CREAT | O_WRONLY, 0600);
    const int err = open((streams_ / "err").c_str(), O_CREAT | O_WRONLY, 0600);
    const rlimit limit{file_size_limit, file_size_limit};
    id_ = fork();
    if (id_ == 0) {
      if (file_size_limit != RLIM_INFINITY) setrlimit(RLIMIT_FSIZE, &limit);
      if (chdir(folder.path.c_str()) == 0 && dup2(out, 1) >= 0 && dup2(err, 2) >= 0)
        execv(JRJC_PROGRAM, arguments.data());
      _exit(127);
    }
    close(out);
    close(err);
    REQUIRE(id_ > 0);
  }
  Process(const Process&) = delete;
  ~Process() {
    if (id_ > 0) stop(SIGKILL);
  }

  Outcome stop(int signal) {
    kill(id_, signal);
    return wait();
  }

  Outcome wait() {
    int status = 0;
    rusage usage{};
    wait4(std::exchange(id_, 0), &status, 0, &usage);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), content_of(streams_ / "out"),
            content_of(streams_ / "err"), usage.ru_maxrss};
  }

  [[nodiscard]] bool has_said(const std::string& words) const {
    return content_of(streams_ / "err").find(words) != std::string::npos;
  }

 private:
  Folder streams_;
  pid_t id_ = 0;
};

/// Runs the program, and checks its exit status and that what it printed has all of `expected`.
inline Outcome jrjc(const Folder& folder, const Words& words, int status = 0, const Words& expected = {}) {
  const Outcome outcome = Process(folder, words).wait();
  REQUIRE_MESSAGE(outcome.status == status, outcome.err);
  const std::string& text = status == 0 ? outcome.out : outcome.err;
  for (const std::string& part : expected) CHECK_MESSAGE(text.find(part) != text.npos, text, " lacks ", part);
  return outcome;
}

/// The limit only keeps a broken program from hanging the tests.
inline void wait_until(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    REQUIRE(std::chrono::steady_clock::now() < limit);
    std::this_thread::sleep_for(std::chrono::microseconds(300));
  }
}

inline std::string example(const std::string& name) { return std::filesystem::absolute("examples/" + name); }

}  // namespace jrjc::test

#pragma once

#include <doctest/doctest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

namespace jrjc::test {

/// Runs the present test case in a new process, where a crash fails only that case. Returns true there, and
/// false here once it has ended. The case's name must have no comma.
inline bool in_child() {
  if (std::getenv("JRJC_TEST_CHILD") != nullptr) {
    // Only so that a hang ends.
    alarm(600);
    return true;
  }
  std::string program = "/proc/self/exe";
  std::string filter = std::string("-tc=") + doctest::getContextOptions()->currentTest->m_name;
  REQUIRE(filter.find(',') == std::string::npos);
  std::string quiet = "--minimal";
  const std::array<char*, 4> arguments = {program.data(), filter.data(), quiet.data(), nullptr};
  pid_t child = 0;
  setenv("JRJC_TEST_CHILD", "1", 1);
  const int failure = posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ);
  unsetenv("JRJC_TEST_CHILD");
  REQUIRE(failure == 0);
  int status = 0;
  waitpid(child, &status, 0);
  CHECK_MESSAGE(status == 0, "the child's signal is ", WTERMSIG(status));
  return false;
}

}  // namespace jrjc::test

// Gives a fuzz target each file of a folder. It must refuse those whose names start with `bad`, and no
// others.

#include <fmt/format.h>
#include <fstream>
#include <sstream>

#include "jrjc/error.h"
#include "tests/fuzz/target.h"

namespace {

bool is_judged_rightly(const std::filesystem::path& path) {
  const bool is_bad = path.filename().string().starts_with("bad");
  std::ostringstream input;
  input << std::ifstream(path, std::ios::binary).rdbuf();
  fmt::print(stderr, "{}\n", path.string());
  try {
    jrjc::fuzz::read_input(input.str());
  } catch (const jrjc::InputError& refusal) {
    fmt::print(stderr, "  {}: {}\n", is_bad ? "refused" : "WRONGLY REFUSED", refusal.what());
    return is_bad;
  }
  if (is_bad) fmt::print(stderr, "  WRONGLY ACCEPTED\n");
  return !is_bad;
}

}  // namespace

int main(int count, char** words) {
  if (count != 2) return 2;
  int inputs = 0;
  int failures = 0;
  for (const auto& entry : std::filesystem::directory_iterator(words[1])) {
    ++inputs;
    if (!is_judged_rightly(entry.path())) ++failures;
  }
  return inputs > 0 && failures == 0 ? 0 : 1;
}

#include "compiler/jit/code_cache.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "compiler/check/check.h"
#include "runtime/data/data_set.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

namespace fs = std::filesystem;

struct CacheFolder {
  fs::path path = fs::temp_directory_path() / fmt::format("jrjc-cache-test-{}", getpid());
  ~CacheFolder() { fs::remove_all(path); }

  [[nodiscard]] std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file()) found.push_back(entry.path());
    }
    return found;
  }
};

TEST_CASE_FIXTURE(CacheFolder, "an entry is found under its own key, unless it is damaged") {
  const jit::CodeCache cache(path);
  cache.keep("first", "some\ncode");
  CHECK(cache.find("first") == "some\ncode");
  fs::copy(path / "first", path / "second");
  CHECK(!cache.find("second"));
  fs::resize_file(path / "first", fs::file_size(path / "first") - 1);
  CHECK(!cache.find("first"));
}

TEST_CASE_FIXTURE(CacheFolder, "the cache is private, and a folder that others can enter is not used") {
  jit::CodeCache(path).keep("key", "code");
  CHECK(fs::status(path).permissions() == fs::perms::owner_all);
  CHECK(fs::status(path / "key").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  fs::permissions(path, fs::perms::all);
  CHECK(!jit::CodeCache(path).find("key"));
}

TEST_CASE_FIXTURE(CacheFolder, "past its size, the cache drops what was used longest ago") {
  const jit::CodeCache cache(path, 2500);
  const std::string code(1000, 'x');
  for (const char* key : {"used", "unused"}) {
    cache.keep(key, code);
    fs::last_write_time(path / key, fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  CHECK(cache.find("used"));
  cache.keep("new", code);
  CHECK(cache.find("used"));
  CHECK(cache.find("new"));
  CHECK(!cache.find("unused"));
}

TEST_CASE_FIXTURE(CacheFolder, "a reader among writers sees whole entries") {
  const std::string code(100000, 'x');
  jit::CodeCache(path).keep("key", code);
  std::atomic<int> misses = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 20; ++round) {
        const jit::CodeCache cache(path);
        cache.keep("key", code);
        misses += cache.find("key") == code ? 0 : 1;
      }
    });
  }
  threads.clear();
  CHECK(misses == 0);
  CHECK(files().size() == 1);
}

TEST_CASE_FIXTURE(CacheFolder, "cached code serves only the programs and data that it is right for") {
  setenv("XDG_CACHE_HOME", path.c_str(), 1);
  const auto density = [](const std::string& term, const std::string& json) {
    DataSet data;
    data.add_json_text(json, "data.json");
    const std::string text =
        "data { int k; real y; } parameters { real a; } model { target += " + term + "; }";
    return compile_model(*check_source({"cached.stan", text}), data, {})
        ->make_evaluator()
        ->log_density(std::vector{2.0});
  };
  CHECK(density("k * a + y * a", R"({"k": 3, "y": 1})") == 8);
  const std::size_t entries = files().size();
  CHECK(entries > 0);
  CHECK(density("k * a + y * a", R"({"k": 3, "y": 5})") == 16);
  CHECK(files().size() == entries);
  CHECK(density("k * a + y * a", R"({"k": 4, "y": 5})") == 18);
  CHECK(density("k * a - y * a", R"({"k": 4, "y": 5})") == -2);
  for (const fs::path& file : files()) std::ofstream(file, std::ios::app) << "damage";
  CHECK(density("k * a - y * a", R"({"k": 4, "y": 5})") == -2);
  unsetenv("XDG_CACHE_HOME");
}

}  // namespace
}  // namespace jrjc::testing

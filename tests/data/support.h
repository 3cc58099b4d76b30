#pragma once

#include <doctest/doctest.h>
#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <string>
#include <vector>

#include "jrjc/error.h"
#include "runtime/data/data_set.h"

namespace jrjc::test {

/// A file that lasts as long as the object.
struct TemporaryFile {
  TemporaryFile(const std::string& name, const std::string& content)
      : path(std::filesystem::temp_directory_path() / (std::to_string(getpid()) + " données " + name)) {
    std::ofstream(path, std::ios::binary) << content;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::filesystem::remove(path); }

  std::string path;
};

template <class Value = double>
std::vector<Value> read(const DataSet& data, const std::string& name,
                        const std::vector<std::int64_t>& shape) {
  std::size_t size = 1;
  for (const std::int64_t extent : shape) size *= static_cast<std::size_t>(extent);
  std::vector<Value> values(size);
  data.read(name, shape, std::span(values));
  return values;
}

/// Checks that `action` throws an InputError whose message has all of `words`.
void check_refused(auto action, std::initializer_list<std::string> words) {
  std::string message = "(accepted)";
  try {
    action();
  } catch (const InputError& error) {
    message = error.what();
  }
  for (const std::string& word : words)
    CHECK_MESSAGE(message.find(word) != message.npos, message, " lacks ", word);
}

}  // namespace jrjc::test

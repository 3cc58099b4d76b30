#include <cstddef>
#include <cstdint>

#include "jrjc/error.h"
#include "tests/fuzz/target.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    jrjc::fuzz::read_input({reinterpret_cast<const char*>(data), size});
  } catch (const jrjc::InputError& refusal) {
    jrjc::fuzz::require(*refusal.what() != '\0', "a refusal has a message");
  }
  return 0;
}

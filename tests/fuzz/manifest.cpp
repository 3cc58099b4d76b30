// The input is a manifest, beside a few small programs. It is validated, which compiles them and their moves.

#include "jrjc/sample.h"
#include "tests/fuzz/programs.h"
#include "tests/fuzz/target.h"

namespace jrjc::fuzz {

void read_input(std::string_view input) {
  static const Data data = write_programs();
  const Validation validation =
      validate(Target::from_file(scratch_file("space.json", input)), data, {.threads = 1});
  require(!validation.headline.empty(), "a validation says what was validated");
}

}  // namespace jrjc::fuzz

#include "support/cpu.h"

#include <fstream>

namespace jrjc {

std::string describe_processor() {
  std::ifstream listing("/proc/cpuinfo");
  std::string description;
  for (std::string line; std::getline(listing, line) && !line.empty();) {
    for (const char* key : {"model", "flags", "CPU part", "Features"}) {
      if (line.starts_with(key)) description += line;
    }
  }
  return description;
}

}  // namespace jrjc

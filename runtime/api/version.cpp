#include "jrjc/version.h"

namespace jrjc {

std::string_view version() { return JRJC_VERSION; }

}  // namespace jrjc

// A host may exit while another of its threads is in the library, so the library destroys nothing at exit.
// That goes for the LLVM inside it too: the linker sends every registration of a static destructor here.

#include <unistd.h>

#include "compiler/syntax/tokens.h"

extern "C" {

extern void* __dso_handle;
int __real___cxa_atexit(void (*function)(void*), void* argument, void* library);

int __wrap___cxa_atexit(void (* /*function*/)(void*), void* /*argument*/, void* /*library*/) { return 0; }
}

namespace {

pid_t loading_process = 0;

/// ANTLR's runtime is a library of its own, whose statics are destroyed just after this has run.
void stop_parsing(void* /*argument*/) {
  // A forked child may have the lock without the thread that would release it.
  if (getpid() == loading_process) jrjc::syntax::lock_antlr().release();
}

[[gnu::constructor]] void prepare_for_exit() {
  loading_process = getpid();
  __real___cxa_atexit(stop_parsing, nullptr, &__dso_handle);
}

}  // namespace

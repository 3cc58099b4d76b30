#include "runtime/capi/barrier.h"

#include <fmt/format.h>

#include <new>
#include <string>

#include "jrjc/error.h"

struct jrjc_error {
  int kind;
  std::string message;
};

namespace jrjc::capi {
namespace {

class CallbackFailure : public Error {
 public:
  using Error::Error;
};

/// The one error that needs no memory to be returned.
const jrjc_error out_of_memory{JRJC_ERROR_MEMORY, "out of memory"};

jrjc_error* classify() {
  try {
    throw;
  } catch (const InputError& error) {
    return new jrjc_error{JRJC_ERROR_INPUT, error.what()};
  } catch (const Interrupted& error) {
    return new jrjc_error{JRJC_ERROR_INTERRUPTED, error.what()};
  } catch (const CallbackFailure& error) {
    return new jrjc_error{JRJC_ERROR_CALLBACK, error.what()};
  } catch (const InternalError& error) {
    return new jrjc_error{JRJC_ERROR_INTERNAL, error.what()};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return new jrjc_error{JRJC_ERROR_RUN, error.what()};
  } catch (...) {
    return new jrjc_error{JRJC_ERROR_CALLBACK, "a callback threw an exception"};
  }
}

}  // namespace

jrjc_error* current_error() noexcept {
  try {
    return classify();
  } catch (const std::bad_alloc&) {
    return const_cast<jrjc_error*>(&out_of_memory);
  }
}

void refuse_null(const char* argument) { throw InputError(fmt::format("{} is null", argument)); }

std::vector<std::filesystem::path> paths_of(const char* const* paths, std::size_t count) {
  std::vector<std::filesystem::path> copies;
  for (const char* path : span_of(paths, count, "paths")) copies.emplace_back(text_of(path, "a path"));
  return copies;
}

bool is_done(int outcome, std::string_view callback) {
  if (outcome == JRJC_DONE || outcome == JRJC_REJECT) return outcome == JRJC_DONE;
  throw CallbackFailure(fmt::format("the callback of '{}' failed, returning {}", callback, outcome));
}

}  // namespace jrjc::capi

int jrjc_abi_version() { return JRJC_ABI_VERSION; }
const char* jrjc_version() { return JRJC_VERSION; }

int jrjc_error_kind(const jrjc_error* error) { return error != nullptr ? error->kind : 0; }
const char* jrjc_error_message(const jrjc_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}
void jrjc_error_free(jrjc_error* error) {
  if (error != &jrjc::capi::out_of_memory) delete error;
}

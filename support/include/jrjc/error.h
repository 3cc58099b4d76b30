#pragma once

#include <stdexcept>

#include "jrjc/export.h"

namespace jrjc {

/// The base of everything that jrjc throws on purpose. `what()` is written for the user.
class JRJC_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad arguments, model, manifest or data. The message starts with `file:line:column` where there is one.
class JRJC_API InputError : public Error {
 public:
  using Error::Error;
};

/// A failure while running or writing.
class JRJC_API RunError : public Error {
 public:
  using Error::Error;
};

/// The caller asked for the work to stop.
class JRJC_API Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

/// A bug in jrjc.
class JRJC_API InternalError : public Error {
 public:
  using Error::Error;
};

}  // namespace jrjc

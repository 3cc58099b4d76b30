#pragma once

#include <stdexcept>

namespace jrjc {

/// The base of everything that jrjc throws on purpose. `what()` is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad arguments, model, manifest or data. The message starts with `file:line:column` where there is one.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A failure while running or writing.
class RunError : public Error {
 public:
  using Error::Error;
};

/// The caller asked for the work to stop.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

/// A bug in jrjc.
class InternalError : public Error {
 public:
  using Error::Error;
};

}  // namespace jrjc

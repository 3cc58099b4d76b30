#pragma once

// The members of SampleOptions by name and as text, for a command line or a binding to another language.

#include <cstdint>
#include <span>
#include <string_view>

#include "jrjc/compiled_model.h"
#include "jrjc/export.h"
#include "jrjc/sample.h"

namespace jrjc {

struct OptionInfo {
  enum class Kind : std::uint8_t {
    Value,
    Path,
    /// Each use adds to the earlier ones.
    Repeatable,
    /// Both are set to `true` or `false`. The command line has `--no-NAME` for the first, `--NAME` for the
    /// other.
    OnByDefault,
    OffByDefault,
  };
  /// `Compilation` is what `compile_options` passes on. `Compatibility` is accepted and changes nothing.
  /// `Evidence` is for `evidence` alone, and `Host` has no flag.
  enum class Group : std::uint8_t {
    Run,
    Compilation,
    Target,
    Kernel,
    Jumps,
    Output,
    Compatibility,
    Analysis,
    Evidence,
    Host
  };

  /// Without dashes before it.
  std::string_view name;
  Group group = Group::Run;
  Kind kind = Kind::Value;
  /// How help shows the value: `N`, `FILE`, `tidy|stan`.
  std::string_view form;
  /// Of a switch, it says what the command line's flag does.
  std::string_view help;
};

JRJC_API std::span<const OptionInfo> list_options();

/// Throws InputError, and changes nothing, for an unknown name or text that the option does not take. Ranges
/// are checked by `sample` and `validate`.
JRJC_API void set_option(SampleOptions& options, std::string_view name, std::string_view text);

/// The options that bear on compiling one model.
JRJC_API CompileOptions compile_options(const SampleOptions& options, const Callbacks& callbacks = {});

}  // namespace jrjc

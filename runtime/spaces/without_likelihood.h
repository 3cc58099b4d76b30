#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace jrjc {

class CheckedProgram;

/// The program without those terms of its `model` block that weigh data: a probability of data, or any other
/// term that joins parameters to real data or to containers of data. `indices` names a container that picks a
/// family's member, and so is no such data. `note` is told where the terms were.
std::shared_ptr<const CheckedProgram> without_likelihood(const std::shared_ptr<const CheckedProgram>& program,
                                                         std::string_view indices,
                                                         const std::function<void(std::string_view)>& note);

}  // namespace jrjc

#pragma once

#include <cstddef>
#include <deque>
#include <functional>

#include "runtime/chains/chain.h"

namespace jrjc {

/// Runs the chains to their ends on `threads` threads, a slice of each in turn, so that all advance together.
/// `supervise` is called on this thread every few milliseconds. Returns false if a chain was interrupted.
/// What else a chain or `supervise` throws stops the others and is thrown.
bool run_chains(std::deque<Chain>& chains, std::size_t threads, const std::function<void()>& supervise);

}  // namespace jrjc

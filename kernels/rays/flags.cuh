// Ray passes for the strategies that do not compact in the kernel.
#pragma once

#include "inkvis/core/cuda.hpp"
#include "inkvis/rays/pass.hpp"

namespace inkvis::cuda {

/// Runs the pass, and sets the bit of each ray that it keeps in `flags`, which start as zeros or are null.
void flag_rays(const rays::AnyPass& pass, uint32_t* flags, Queue& queue);

}  // namespace inkvis::cuda

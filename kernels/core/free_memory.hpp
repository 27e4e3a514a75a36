// How much host memory this process may still take. buffer.hpp declares the way in.
#pragma once

#include <cstdint>
#include <filesystem>

namespace inkvis {

/// As `available_host_bytes`, from the /proc and /sys under `root`.
uint64_t available_host_bytes_under(const std::filesystem::path& root);

}  // namespace inkvis

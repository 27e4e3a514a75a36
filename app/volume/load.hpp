// Opens any supported file or folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "inkvis/core/error.hpp"
#include "inkvis/core/progress.hpp"
#include "volume/load_options.hpp"
#include "volume/volume.hpp"

namespace inkvis {

/// Throws Error with a message that names the file, the cause and the next step. Safe on any thread.
Volume load_volume(const std::filesystem::path& path, const LoadOptions& options, Progress& progress);

/// What `load_volume` would give as `info`, reading as little as the format allows.
VolumeInfo describe_volume(const std::filesystem::path& path, const LoadOptions& options);

/// Lower-case endings, such as ".nii.gz", of the formats in this build. For file dialogs and help.
std::vector<std::string> known_extensions();

}  // namespace inkvis

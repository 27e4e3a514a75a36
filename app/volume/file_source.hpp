// Opens any supported file or folder.
#pragma once

#include <filesystem>

#include "volume/array_source.hpp"

namespace inkvis {

/// A folder is listed, and its DICOM headers are read, here and never again. Throws Error with a message that names
/// the file, the cause and the next step.
SharedSource open_file_source(const std::filesystem::path& path, const LoadOptions& options, Progress& progress);

/// Opens it, and reads the region that `options` ask for.
HostVolume read_whole(const std::filesystem::path& path, const LoadOptions& options, Progress& progress);

/// Lower-case endings, such as ".nii.gz", of the formats in this build. For file dialogs and help.
std::vector<std::string> known_extensions();

}  // namespace inkvis

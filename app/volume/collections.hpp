// Volumes that span files: folders, stacks of pictures, and time steps that are numbered or listed.
#pragma once

#include <map>

#include "volume/scan.hpp"

namespace inkvis::io {

/// Opens what the user named, be it a file or a folder.
Scan scan_path(const Request& request);

/// For an index such as a .pvd, given the names that it lists by their times: opens the step asked for.
RowSource open_listed_step(const Request& request, const std::multimap<double, std::string>& steps);

}  // namespace inkvis::io

// HostVolume formats that inkvis knows of but does not read.
#pragma once

#include <string>

namespace inkvis::io {

/// These report such a file by its format's name, with a way to convert it. They return for any other.
void refuse_foreign_content(const std::string& path);
void refuse_foreign_name(const std::string& path);

}  // namespace inkvis::io

// Files that the build puts into the program.
#pragma once

#include <string_view>

namespace inkvis {

/// A shader or the browser's page by its file name, or "regular-font" or "bold-font". Empty if there is none.
std::string_view embedded_file(std::string_view name);

}  // namespace inkvis

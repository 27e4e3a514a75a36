// The built-in fields as a source.
#pragma once

#include "volume/array_source.hpp"

namespace inkvis {

/// `name` is builtin:NAME[:SIZE[:PERIODS]]. A binned region is the same field on a coarser grid. Throws Error.
SharedSource open_builtin(std::string_view name, const LoadOptions& options);

}  // namespace inkvis

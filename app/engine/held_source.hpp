// An array that is in memory already, as a source.
#pragma once

#include "volume/array_source.hpp"

namespace inkvis {

/// `samples` are packed, on any device, and as `info` describes them. They have one region, which is all of them.
SharedSource held_source(Array samples, VolumeInfo info);

}  // namespace inkvis

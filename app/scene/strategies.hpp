// The compaction strategies of this build. Beside the lab itself, only this file knows whether there is one.
#pragma once

#include "inkvis/rays/lister.hpp"
#include "inkvis/surface/extractor.hpp"

namespace inkvis {

std::vector<StrategyInfo> strategies_on(const Device& device);

/// `wanted` if the device has it, or else its nearest counterpart there.
StrategyInfo strategy_on(const Device& device, std::string_view wanted);

/// Those of either kind of device. Empty without the lab, since any name that a scene holds must then still open.
std::vector<std::string> strategy_names();

/// For a SurfaceExtractor and a RayRenderer. Null without the lab.
surface::MakeSelector rival_selectors();
rays::MakeLister rival_listers();

}  // namespace inkvis

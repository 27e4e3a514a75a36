// Views that a scene keeps by name, and the way from one to the next.
#pragma once

#include <span>

#include "scene/camera.hpp"

namespace inkvis {

/// Entries are NAME=AZIMUTH,ELEVATION[,ROLL,ZOOM[,RADIUS,X,Y,Z]] or a side such as "front", between semicolons. In a
/// name, %3B stands for a semicolon and %25 for a percent sign. Throws UsageError.
std::vector<SavedView> parse_saved_views(std::string_view text);
std::string saved_views_text(const std::vector<SavedView>& views);

/// `present` supplies the projection, and the focus and radius where the view has none.
Camera camera_of(const SavedView& saved, const Camera& present);
/// Turns the camera to one of the saved views, or else to one of kNamedViews. Throws UsageError.
void look_from(View& view, std::string_view name);

/// From the first view at 0 to the last at 1, slowing down at each. There are at least two, and `present` is fitted.
Camera camera_between(std::span<const SavedView> views, const Camera& present, double share);

}  // namespace inkvis

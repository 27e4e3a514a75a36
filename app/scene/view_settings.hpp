// The part of the table in settings.cpp that has the slices, and what a figure says beside its picture.
#pragma once

#include "scene/settings.hpp"

namespace inkvis {

/// It sets others, and so must be applied before them.
Setting style_setting();
std::vector<Setting> slice_settings();
std::vector<Setting> figure_settings();

}  // namespace inkvis

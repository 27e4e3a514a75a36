// What the kind of data chooses when a volume's file is first shown.
#pragma once

#include "session/contents.hpp"

namespace inkvis {

/// Does what the layer's `first_look` asks for, and clears that. Its levels are values.
void take_first_look(Layer& layer, const Volume& volume);

/// Sets the camera's radius, and any unset focus, so that what the drawn layers show fills the picture. It leaves them
/// if that is nothing. `first` is what the first layer asked for.
void fit_to_object(Scene& scene, Device& device, const Contents& contents, FirstLook first);

}  // namespace inkvis

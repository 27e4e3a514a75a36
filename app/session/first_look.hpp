// What the kind of data chooses when a volume's file is first shown.
#pragma once

#include "session/contents.hpp"

namespace inkvis {

/// Does what the layer's `first_look` asks for, and clears that. Its levels are values.
void take_first_look(Layer& layer, const Volume& volume);

/// World positions whose hull holds all that the drawn layers show, to within a brick. Empty if they show nothing.
std::vector<Double3> object_points(const Scene& scene, Device& device, const Contents& contents);

}  // namespace inkvis

// The crop box and the clip plane.
#include "session/requests.hpp"
#include "ui/panels.hpp"

namespace inkvis::ui {

void crop_panel(std::optional<Box>& box, View& view, const Volume& volume) {
  const Box whole = Box::whole(volume.full_info().extent);
  Box edited = box.value_or(whole).within(whole);
  bool changed = false;
  for (int axis = 0; axis < 3; ++axis) {
    label(std::string("Samples in ") + "ijk"[axis]);
    const std::string along(1, "ijk"[axis]);
    const float width = share_of_row(2);
    changed |= whole_number_field("First sample in " + along, edited.low[axis], 0, edited.high[axis], width);
    beside();
    changed |=
        whole_number_field("Last sample in " + along, edited.high[axis], edited.low[axis], whole.high[axis], width);
  }
  if (changed) box = edited;
  ImGui::AlignTextToFramePadding();
  caption("Or drag the handles in the view.");
  ImGui::SameLine();
  ImGui::BeginDisabled(!box);
  if (button("Whole", {-FLT_MIN, 0})) box.reset();
  ImGui::EndDisabled();
  setting(view, "clip");
  if (!view.clip) return;
  if (button("Face the view")) view.clip_normal = -view_of(view.camera, volume, 1).forward;
  beside();
  if (button("Flip")) view.clip_normal = -view.clip_normal;
  setting(view, "solid-cut");
  caption("The plane cuts the picture only; exports keep to the crop box.");
}

}  // namespace inkvis::ui

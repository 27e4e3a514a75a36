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
    ImGui::PushID(axis);
    changed |= ImGui::DragIntRange2("##range", &edited.low[axis], &edited.high[axis], 0.5F, 0, whole.high[axis], "%d",
                                    "%d", ImGuiSliderFlags_AlwaysClamp);
    ImGui::PopID();
  }
  if (changed) box = edited;
  caption("Or drag the handles in the view.");
  if (box && ImGui::Button("Whole volume")) box.reset();
  setting(view, "clip");
  if (!view.clip) return;
  if (ImGui::Button("Face the view")) view.clip_normal = -view_of(view.camera, volume, 1).forward;
  ImGui::SameLine(0, em(0.3F));
  if (ImGui::Button("Flip")) view.clip_normal = -view.clip_normal;
  setting(view, "solid-cut");
  caption("The plane cuts the picture only; exports keep to the crop box.");
}

}  // namespace inkvis::ui

// What the window has for a layer of labels: its settings, the pane with its table, and the name under the pointer.
#include "base/text.hpp"
#include "scene/layers.hpp"
#include "session/label_picking.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void choose_mean(Scene& scene, size_t number) {
  std::vector<std::string> words{"none"};
  int chosen = 0;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (scene.layers[i].has_labels()) continue;
    if (i == mean_source_of(scene, number)) chosen = static_cast<int>(words.size());
    words.push_back(word_for(scene, i, number));
  }
  if (words.size() == 1) return;
  label("Mean of");
  if (combo("Mean of", words, chosen)) scene.layers[number].mean_of = words[chosen];
  tooltip("The layer whose mean over each label the table lists (--mean-of)");
}

}  // namespace

void label_controls(Workspace& workspace) {
  Layer& layer = workspace.layer();
  const LayerSession& own = workspace.session.of_layer(workspace.session.current());
  label("Opacity in 3D");
  if (double opacity = layer.opacity_of(0); percent_slider("Opacity", opacity)) layer.surfaces[0].opacity = opacity;
  slice_controls(workspace);
  settings(layer, {"label-smoothing", "triangles"});
  choose_mean(workspace.scene(), workspace.session.current());
  if (!own.finishing_problem().empty()) problem_text(own.finishing_problem());
  for (const std::string& note : own.label_set() ? own.label_set()->notes : std::vector<std::string>())
    caption(note, kWarning);
  if (accent_button("Export meshes…")) ask_to_export_mesh(workspace);
  beside();
  if (bool& is_open = workspace.labels.is_open; button(is_open ? "Close the table" : "Open the table", {-FLT_MIN, 0}))
    is_open = !is_open;
}

void label_pane(Workspace& workspace) {
  const LayerSession& own = workspace.session.of_layer(workspace.session.current());
  const SharedLabelSet set = own.label_set();
  if (!set)
    return caption(own.finishing_problem().empty() ? "The table appears once the labels are extracted."
                                                   : own.finishing_problem());
  workspace.labels.draw_tools(*set, workspace.layer());
  const float width = em(7.2F);
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(ImGui::GetContentRegionAvail().x - width, 0.0F));
  if (button("Export table…", {width, 0})) ask_to_export_table(workspace);
  const std::optional<size_t> source = mean_source_of(workspace.scene(), workspace.session.current());
  const SharedVolume values = source ? workspace.session.of_layer(*source).volume() : nullptr;
  if (set->overview || (values && values->overview))
    caption(std::string(set->overview ? "These figures" : "The means") +
                " are estimates from an overview. An exported table uses every sample.",
            kWarning);
  const std::string mean_of = values ? name_of(workspace.scene().layers[*source]) : "";
  const uint32_t clicked = workspace.labels.draw_rows(set, own.label_means(), mean_of, workspace.layer());
  // The set of the step before may still stand in.
  if (clicked != 0 && set->table == own.volume()->labels)
    workspace.scene().view.crosshair = point_in_label(workspace.device(), *own.volume(), *set, clicked);
}

void point_at_label(Workspace& workspace, PickedLabel picked, bool is_clicked) {
  Session& session = workspace.session;
  // The picture may be of the scene before an edit.
  const SharedVolume volume =
      picked.layer < session.scene.layers.size() ? session.of_layer(picked.layer).volume() : nullptr;
  const uint32_t number = volume && volume->labels ? volume->labels->number_of(picked.id) : 0;
  if (number == 0) return;
  ImGui::SetTooltip("%s", title_of((*volume->labels)[number]).c_str());
  if (!is_clicked) return;
  session.select(picked.layer);
  workspace.labels.select(session.layer().id, picked.id);
}

}  // namespace inkvis::ui

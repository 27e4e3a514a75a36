// The right panel for choosing pieces: the filters, and the table of what they leave.
#include "ui/workspace.hpp"

namespace inkvis::ui {

void pieces_panel(Workspace& workspace) {
  Layer& layer = workspace.layer();
  PieceTable& table = workspace.pieces;
  text("Pieces", kText, bold_font());
  settings(layer, {"keep-largest", "min-volume", "max-volume", "cavities", "colour-pieces"});
  if (layer.look.piece_colours == PieceColours::area || layer.look.piece_colours == PieceColours::volume)
    setting(layer, "colour-map");
  setting(layer, "drop-border");
  if (!layer.look.shows_meshes()) caption("Pieces show only in the Mesh mode and in exports.", kWarning);
  ImGui::Separator();
  const float buttons = ImGui::GetFrameHeightWithSpacing();
  if (table.set()) {
    table.draw(buttons);
  } else {
    const std::string& problem = workspace.session.finishing_problem();
    problem.empty() ? caption("The table appears when the surface is at rest.") : problem_text(problem);
    ImGui::Dummy({0, ImGui::GetContentRegionAvail().y - buttons});
  }
  table.draw_actions(layer.pieces);
  beside();
  if (button("Close", {-FLT_MIN, 0})) table.is_open = false;
}

}  // namespace inkvis::ui

#include <fmt/core.h>

#include "base/text.hpp"
#include "session/requests.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void item(const std::string& words, ImU32 colour = kMuted, const std::string& help = "") {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextUnformatted(words.c_str());
  ImGui::PopStyleColor();
  if (!help.empty()) tooltip(help);
  ImGui::SameLine(0, em(1.3F));
}

void activity(Workspace& workspace, const Session::Activity& work) {
  item(work.label, kText);
  const ImVec2 start = ImGui::GetCursorPos();
  ImGui::SetCursorPosY(start.y + em(0.28F));
  ImGui::ProgressBar(static_cast<float>(work.share), {em(10), em(0.35F)}, "");
  ImGui::SetCursorPos(start + ImVec2{em(11), 0});
  if (ImGui::SmallButton("Cancel")) {
    // This frame has yet to draw the backdrop, so the saving ends before the next.
    if (workspace.saving) {
      workspace.saving->advance = [] { return false; };
    } else {
      workspace.session.cancel();
    }
  }
  workspace.animating = true;
}

void figures_of_stack(Workspace& workspace) {
  const FrameStatus& status = workspace.renderer.status();
  if (status.mesh) item(grouped(status.mesh->size.triangles) + " triangles");
  if (const SharedLabelSet& set = workspace.session.of_layer(workspace.session.current()).label_set())
    item(fmt::format("labels extracted in {:.2f} ms", set->milliseconds));
  item(fmt::format("drawn in {:.2f} ms", status.mesh_milliseconds + (status.rays ? status.rays->milliseconds : 0)),
       kText);
  if (status.rays)
    item(workspace.picture.is_preview() ? "preview" : fmt::format("{} per pixel", workspace.picture.samples()));
}

void figures(Workspace& workspace) {
  const FrameStatus& status = workspace.renderer.status();
  const std::string strategy(strategy_on(workspace.interop.device(), workspace.scene().view.strategy).name);
  const Contents contents = workspace.session.contents();
  const std::vector<size_t> drawn = drawn_layers(workspace.scene(), contents);
  if (drawn.size() != 1 || contents[drawn[0]].volume->labels) return figures_of_stack(workspace);
  if (status.mesh) {
    const StageTimes& times = status.mesh->milliseconds;
    item(status.mesh->used_bars ? strategy + " on bars" : strategy, kText,
         status.mesh->used_bars
             ? "It compacts bars of 32 × 8 × 8 cells, and single cells while the lab is open; S or a digit changes it"
             : "The compaction strategy; S or a digit changes it");
    item(grouped(status.mesh->active_cells) + " active cells");
    item(grouped(status.mesh->size.triangles) + " triangles");
    item(status.mesh->used_bars && status.mesh->used_index
             ? fmt::format("classify and select {:.2f}  +  emit {:.2f}", times.classify + times.select, times.emit)
             : fmt::format("classify {:.2f}  +  select {:.2f}  +  emit {:.2f}", times.classify, times.select,
                           times.emit));
    item(fmt::format("{:.2f} ms", times.total()), kText);
    item(workspace.presenter.draws_with_opengl() ? "OpenGL raster" : "compute raster", kMuted,
         "What draws the triangles; --raster chooses it");
  }
  if (status.rays) {
    item(status.rays->launches == 1 ? "one kernel" : strategy, kText);
    item(fmt::format("rays {:.2f} ms", status.rays->milliseconds), kText);
    item(workspace.picture.is_preview() ? "preview" : fmt::format("{} per pixel", workspace.picture.samples()));
  }
}

}  // namespace

void status_bar(Workspace& workspace) {
  const GlInterop& interop = workspace.interop;
  const DeviceInfo& device = interop.device().info();
  push_font(small_font());
  if (interop.device().on_gpu()) {
    item("CUDA · " + device.name, kText);
    item(interop.is_direct() ? "interop" : "host copy", interop.is_direct() ? kGood : kWarning,
         interop.is_direct() ? "Results reach OpenGL without leaving the GPU"
                             : "Results pass through host memory: " + interop.copy_reason());
  } else {
    const std::string& reason = interop.fallback_reason();
    item("CPU", reason.empty() ? kText : kWarning,
         device.name + (reason.empty() ? "" : "\nCUDA is not used: " + reason));
    item("host copy");
  }
  if (workspace.saving) {
    activity(workspace, {workspace.saving->label, workspace.saving->share()});
  } else if (const std::optional<Session::Activity> work = workspace.session.activity()) {
    activity(workspace, *work);
  } else if (workspace.session.volume()) {
    figures(workspace);
  }
  ImGui::PopFont();
}

}  // namespace inkvis::ui

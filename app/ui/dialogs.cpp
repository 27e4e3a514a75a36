// The modal dialogs: files, failures and help. One is open at a time.
#include <GLFW/glfw3.h>

#include <algorithm>

#include "base/text.hpp"
#include "session/label_export.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

namespace fs = std::filesystem;

bool pressed(const Workspace& workspace, int key) {
  return std::ranges::find(workspace.keys, key, &KeyPress::key) != workspace.keys.end();
}
bool entered(const Workspace& workspace) {
  return pressed(workspace, GLFW_KEY_ENTER) || pressed(workspace, GLFW_KEY_KP_ENTER);
}
bool cancelled(const Workspace& workspace, const char* words) {
  return ImGui::Button(words, {em(6), 0}) || pressed(workspace, GLFW_KEY_ESCAPE);
}

/// `body` returns whether the dialog is done.
template <class Body>
bool modal(const std::string& title, float width, Body body) {
  ImGui::OpenPopup(title.c_str());
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos(screen * 0.5F, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({std::min(width, screen.x), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.5F));
  const bool open = ImGui::BeginPopupModal(
      title.c_str(), nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (!open) return false;
  text(title, kText, bold_font());
  const bool done = body();
  if (done) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return done;
}

bool has_extension(const FileRequest& request, std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::any_of(request.extensions,
                             [&](const std::string& extension) { return name.ends_with(extension); });
}

std::string typed_path(const FileRequest& request) {
  const char* home = std::getenv("HOME");
  if (request.typed.starts_with("~/") && home != nullptr) return home + request.typed.substr(1);
  return is_path(request.typed) ? (request.folder / request.typed).string() : request.typed;
}

std::string first_written(const FileRequest& request) {
  return request.written ? request.written(typed_path(request)) : typed_path(request);
}

void enter_folder(FileRequest& request, const fs::path& folder) {
  std::error_code error;
  request.folder = fs::weakly_canonical(folder, error);
  request.typed = request.folder / request.suggested_name;
  request.listing = {{false, ".."}};
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code unreadable;
    const bool is_file = !entry->is_directory(unreadable);
    // DICOM files often have no extension.
    if (!name.starts_with('.') && (!is_file || has_extension(request, name) || !entry->path().has_extension()))
      request.listing.emplace_back(is_file, name);
  }
  std::sort(request.listing.begin() + 1, request.listing.end());
}

/// Returns whether a file was chosen by a double click.
bool folder_listing(FileRequest& request) {
  ImGui::PushStyleColor(ImGuiCol_ChildBg, kWell);
  ImGui::BeginChild("listing", {0, std::min(em(18), ImGui::GetIO().DisplaySize.y * 0.42F)}, 1);
  std::optional<fs::path> folder;
  bool chosen = false;
  ImGuiListClipper rows;
  for (rows.Begin(static_cast<int>(request.listing.size())); rows.Step();) {
    for (int i = rows.DisplayStart; i < rows.DisplayEnd; ++i) {
      const auto& [is_file, name] = request.listing[i];
      const fs::path path = request.folder / name;
      ImGui::PushID(i);
      if (ImGui::Selectable("", request.typed == path, ImGuiSelectableFlags_AllowDoubleClick)) {
        const bool doubled = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        if (is_file || request.suggested_name.empty()) request.typed = path;
        if (doubled && !is_file) folder = path;
        chosen = doubled && is_file;
      }
      ImGui::PopID();
      draw_text(ImGui::GetItemRectMin() + ImVec2{em(0.3F), em(0.2F)}, {}, is_file ? kText : hex(0x8db8f5),
                is_file ? name : name + "/");
    }
  }
  ImGui::EndChild();
  ImGui::PopStyleColor();
  if (folder) enter_folder(request, *folder);
  return chosen;
}

/// Returns whether the dialog is done; `path` is then set unless it was cancelled.
bool choose_file(Workspace& workspace, FileRequest& request, std::string& path) {
  const bool saving = !request.suggested_name.empty();
  const bool first_frame = request.listing.empty();
  if (first_frame) {
    const bool beside_volume = !saving && workspace.session.volume() && is_path(workspace.layer().input.file);
    enter_folder(request,
                 beside_volume ? fs::absolute(workspace.layer().input.file).parent_path() : fs::current_path());
  }
  if (request.confirming) {
    text(first_written(request) + " already exists.");
    if (accent_button("Replace it")) path = typed_path(request);
    ImGui::SameLine();
    request.confirming = !cancelled(workspace, "Go back");
    return !path.empty();
  }

  bool accepted = folder_listing(request);
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (first_frame) ImGui::SetKeyboardFocusHere();
  live_text_field("##path", request.typed);
  const std::string chosen = typed_path(request);
  if (request.options) request.options();
  const bool valid = !saving || has_extension(request, chosen);
  caption(saving ? "The name must end in " + join(request.extensions, ", ")
                 : "Choose a folder for DICOM, slices or a Zarr store, or type a store's URL.",
          valid ? kMuted : kWarning);
  accepted = accent_button(saving ? "Save" : "Open", {em(6), 0}) || accepted || entered(workspace);
  ImGui::SameLine();
  if (cancelled(workspace, "Cancel")) return true;
  if (!accepted || !valid) return false;
  std::error_code error;
  request.confirming = saving && fs::exists(first_written(request), error);
  if (!request.confirming) path = chosen;
  return !request.confirming;
}

void file_dialog(Workspace& workspace) {
  std::string path;
  if (!modal(workspace.file_request->title, em(38),
             [&] { return choose_file(workspace, *workspace.file_request, path); }))
    return;
  const FileRequest request = *std::exchange(workspace.file_request, std::nullopt);
  if (path.empty()) return;
  attempt(workspace, [&] {
    // A place that cannot be written is refused before any slow work.
    if (!request.suggested_name.empty() && !is_label_pattern(path)) const OutputFile trial(first_written(request));
    request.then(path);
  });
}

void failure_dialog(Workspace& workspace) {
  using Remedy = Session::Failure::Remedy;
  Session::Failure& failure = *workspace.session.failure;
  bool remedied = false;
  const char* titles[] = {"That did not work", "Describe the raw file", "The volume has moved", "Resample the grid"};
  const bool done = modal(titles[static_cast<int>(failure.remedy)], em(32), [&] {
    text(failure.message);
    if (failure.remedy == Remedy::none) return cancelled(workspace, "Close") || entered(workspace);
    if (failure.remedy == Remedy::raw_layout) {
      for (const char* name : {"dims", "type", "offset", "spacing", "big-endian"})
        setting(failure.scene.layers[failure.layer], name);
    }
    if (failure.remedy == Remedy::resampling) {
      constexpr int kUsualSamples = 256;
      Layer& layer = failure.scene.layers[failure.layer];
      if (!layer.input.load.resample) layer.input.load.resample = kUsualSamples;
      setting(layer, "resample");
      caption("Along its longest side. More show finer cells, but take longer.");
    }
    remedied = accent_button(failure.remedy == Remedy::locate_volume ? "Find it…" : "Open", {em(6), 0}) ||
               (failure.remedy != Remedy::raw_layout && entered(workspace));
    ImGui::SameLine();
    return cancelled(workspace, "Cancel") || remedied;
  });
  if (!done) return;
  const Session::Failure closed = *std::exchange(workspace.session.failure, std::nullopt);
  if (!remedied) return;
  if (closed.remedy != Remedy::locate_volume)
    return closed.adds ? workspace.session.add(closed.scene) : workspace.session.open(closed.scene);
  ask_to_open(workspace);
  workspace.file_request->then = [&workspace, scene = closed.scene](const std::string& path) {
    Scene found = scene;
    found.first().input.file = path;
    workspace.session.open(found);
  };
}

bool help(const Workspace& workspace) {
  if (ImGui::BeginTable("shortcuts", 4, ImGuiTableFlags_SizingStretchProp)) {
    const auto rows = shortcuts();
    const size_t half = (rows.size() + 1) / 2;
    for (size_t i = 0; i < 2 * half; ++i) {
      const size_t row = i / 2 + i % 2 * half;
      ImGui::TableNextColumn();
      if (row < rows.size()) ImGui::TextDisabled("%s", rows[row].first.c_str());
      ImGui::TableNextColumn();
      if (row < rows.size()) ImGui::TextUnformatted(rows[row].second.c_str());
    }
    ImGui::EndTable();
  }
  return cancelled(workspace, "Close");
}

}  // namespace

void dialogs(Workspace& workspace) {
  if (workspace.file_request) {
    file_dialog(workspace);
  } else if (workspace.session.failure) {
    failure_dialog(workspace);
  } else if (workspace.show_help) {
    workspace.show_help = !modal("Mouse and keys", em(42), [&] { return help(workspace); });
  }
}

}  // namespace inkvis::ui

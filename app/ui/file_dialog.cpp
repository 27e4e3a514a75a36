// Asks for a file's name: through the desktop's own dialog where there is one, and otherwise through ours.
#include <algorithm>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "session/label_export.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

namespace fs = std::filesystem;
using Stage = FileRequest::Stage;

bool has_extension(const std::vector<std::string>& extensions, const std::string& name) {
  return std::ranges::any_of(extensions,
                             [low = lowered(name)](const std::string& extension) { return low.ends_with(extension); });
}

std::string typed_path(const FileRequest& request) {
  const char* home = std::getenv("HOME");
  if (request.typed.starts_with("~/") && home != nullptr) return home + request.typed.substr(1);
  return is_path(request.typed) ? (request.folder / request.typed).string() : request.typed;
}

bool is_saving(const FileRequest& request) { return !request.suggested_name.empty(); }

void enter_folder(FileRequest& request, const fs::path& folder) {
  std::error_code error;
  request.folder = fs::weakly_canonical(folder, error);
  request.typed = request.folder / request.suggested_name;
}

FolderListing list_folder(const fs::path& folder, const std::vector<std::string>& extensions, Progress& progress) {
  FolderListing listing{{false, ".."}};
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    progress.report(0);
    const std::string name = entry->path().filename();
    std::error_code unreadable;
    const bool is_file = !entry->is_directory(unreadable);
    // DICOM files often have no extension.
    if (!name.starts_with('.') && (!is_file || has_extension(extensions, name) || !entry->path().has_extension()))
      listing.emplace_back(is_file, name);
  }
  std::sort(listing.begin() + 1, listing.end());
  return listing;
}

/// Returns whether a file was chosen by a double click.
bool folder_listing(FileRequest& request, FileDialogWork& work) {
  work.listing.want(request.folder, [folder = request.folder, extensions = request.extensions](Progress& progress) {
    return list_folder(folder, extensions, progress);
  });
  work.listing.poll();
  const FolderListing none;
  const FolderListing& listing = work.listing.result() ? *work.listing.result() : none;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, kWell);
  ImGui::BeginChild("listing", {0, std::min(em(18), ImGui::GetIO().DisplaySize.y * 0.38F)}, 1);
  std::optional<fs::path> folder;
  bool chosen = false;
  ImGuiListClipper rows;
  for (rows.Begin(static_cast<int>(listing.size())); rows.Step();) {
    for (int i = rows.DisplayStart; i < rows.DisplayEnd; ++i) {
      const auto& [is_file, name] = listing[i];
      const fs::path path = request.folder / name;
      ImGui::PushID(i);
      if (ImGui::Selectable("", request.typed == path, ImGuiSelectableFlags_AllowDoubleClick)) {
        const bool doubled = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        if (is_file || !is_saving(request)) request.typed = path;
        if (doubled && !is_file) folder = path;
        chosen = doubled && is_file;
      }
      ImGui::PopID();
      named(name);
      draw_text(ImGui::GetItemRectMin() + ImVec2{em(0.3F), em(0.2F)}, {}, is_file ? kText : hex(0x8db8f5),
                is_file ? name : name + "/");
    }
  }
  ImGui::EndChild();
  ImGui::PopStyleColor();
  if (folder) enter_folder(request, *folder);
  return chosen;
}

// Each stage returns whether the dialog is done; `path` is then set unless it was cancelled.

/// `is_confirmed` says that the user has agreed to replace the file of that name.
bool accept(FileRequest& request, bool is_confirmed, std::string& path) {
  if (!is_saving(request)) return path = typed_path(request), true;
  const fs::path typed(request.typed);
  const bool lacks_ending = typed.has_filename() && !typed.has_extension();
  if (lacks_ending) request.typed += fs::path(request.suggested_name).extension();
  request.is_confirmed = is_confirmed && !lacks_ending;
  request.stage = has_extension(request.extensions, request.typed) ? Stage::checking : Stage::own;
  return false;
}

/// A place that cannot be written is refused before any slow work.
bool check(Workspace& workspace, FileRequest& request, std::string& path) {
  Async<std::string, std::string>& replaced = workspace.file_work.replaced;
  const std::string name = typed_path(request);
  replaced.want(name, [name, written = request.written](Progress& /*progress*/) {
    const std::string first = written ? written(name) : name;
    if (!is_label_pattern(name)) const OutputFile trial(first);
    std::error_code error;
    return fs::exists(first, error) ? first : "";
  });
  replaced.wait_a_moment();
  attempt(workspace, [&] { replaced.poll(); });
  if (replaced.is_running()) return text("Checking " + name, kMuted), cancelled(workspace, "Cancel");
  if (!replaced.result()) return true;
  if (replaced.result()->empty() || (request.is_confirmed && replaced.result() == name)) path = name;
  request.stage = Stage::confirming;
  return !path.empty();
}

bool confirm(Workspace& workspace, FileRequest& request, std::string& path) {
  text(workspace.file_work.replaced.result().value() + " already exists.");
  if (accent_button("Replace it")) path = typed_path(request);
  ImGui::SameLine();
  if (cancelled(workspace, "Go back")) request.stage = Stage::own, workspace.file_work.replaced.forget();
  return !path.empty();
}

bool ask_ourselves(Workspace& workspace, FileRequest& request, std::string& path) {
  const bool saving = is_saving(request), is_chosen = folder_listing(request, workspace.file_work);
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (std::exchange(request.wants_focus, false)) ImGui::SetKeyboardFocusHere();
  live_text_field("Path", request.typed);
  // Enter in one of the options only ends that edit.
  const bool is_entered = entered(workspace) && (ImGui::IsItemDeactivated() || !ImGui::GetIO().WantTextInput);
  if (request.options) request.options();
  caption(saving ? "The name must end in " + join(request.extensions, ", ")
                 : "Choose a folder for DICOM, slices or a Zarr store, or type a store's URL.",
          !saving || has_extension(request.extensions, request.typed) || !fs::path(request.typed).has_extension()
              ? kMuted
              : kWarning);
  const bool is_accepted = accent_button(saving ? "Save" : "Open", {em(6), 0}) || is_chosen || is_entered;
  ImGui::SameLine();
  return cancelled(workspace, "Cancel") || (is_accepted && accept(request, false, path));
}

bool show_options(Workspace& workspace, FileRequest& request) {
  request.options();
  if (accent_button("Choose a name…") || (entered(workspace) && !ImGui::GetIO().WantTextInput))
    request.stage = Stage::desktop;
  ImGui::SameLine();
  return cancelled(workspace, "Cancel");
}

bool ask_desktop(Workspace& workspace, FileRequest& request, std::string& path) {
  FileDialogWork& work = workspace.file_work;
  const FileQuestion asked{request.title, request.extensions, request.suggested_name, request.folder,
                           request.wants_folder};
  work.desktop.want(
      true, [asked, &screen = workspace.screen](Progress& progress) { return screen.ask_for_file(asked, progress); });
  text("Waiting for the desktop's file dialog.", kMuted);
  const bool wants_own = button("Type a path or a URL instead");
  ImGui::SameLine();
  if (cancelled(workspace, "Cancel")) return true;
  if (!work.desktop.poll() && !wants_own) return false;
  const std::optional<std::string> answer = wants_own ? std::nullopt : work.desktop.result().value();
  work.desktop.forget();
  if (!answer) {
    work.uses_own = !wants_own;
    request.stage = Stage::own;
    return false;
  }
  request.typed = *answer;
  return answer->empty() || accept(request, true, path);
}

}  // namespace

void file_dialog(Workspace& workspace) {
  FileRequest& request = workspace.file_request.value();
  FileDialogWork& work = workspace.file_work;
  if (request.stage == Stage::start) {
    const bool beside_volume =
        !is_saving(request) && workspace.session.volume() && is_path(workspace.layer().input.file);
    std::error_code error;
    enter_folder(request, beside_volume ? fs::absolute(workspace.layer().input.file, error).parent_path()
                                        : fs::current_path(error));
    request.stage = work.uses_own || !workspace.screen.may_have_file_dialog() ? Stage::own
                    : request.options                                         ? Stage::options
                                                                              : Stage::desktop;
  }
  std::string path;
  const auto body = [&] {
    const Stage stage = request.stage;
    const bool is_done = stage == Stage::options      ? show_options(workspace, request)
                         : stage == Stage::desktop    ? ask_desktop(workspace, request, path)
                         : stage == Stage::confirming ? confirm(workspace, request, path)
                                                      : stage == Stage::own && ask_ourselves(workspace, request, path);
    return is_done || (request.stage == Stage::checking && check(workspace, request, path));
  };
  if (!modal(request.title, em(request.stage == Stage::own ? 38 : 28), body)) return;
  work.listing.forget();
  work.desktop.forget();
  work.replaced.forget();
  const FileRequest done = *std::exchange(workspace.file_request, std::nullopt);
  if (!path.empty()) attempt(workspace, [&] { done.then(path); });
}

}  // namespace inkvis::ui

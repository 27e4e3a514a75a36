#include "ui/preferences.hpp"

#include <sys/stat.h>

#include <fstream>

#include "base/json.hpp"
#include "base/output_file.hpp"
#include "engine/input.hpp"

namespace inkvis::ui {

std::string state_folder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const std::string base =
      state != nullptr && state[0] == '/' ? state : std::string(home != nullptr ? home : "/tmp") + "/.local/state";
  // It lists the files that were opened, so as XDG asks, only its owner may look in any folder that we make.
  std::filesystem::path folder;
  for (const auto& part : std::filesystem::path(base + "/inkvis")) mkdir((folder /= part).c_str(), S_IRWXU);
  chmod(folder.c_str(), S_IRWXU);
  return folder;
}

Preferences Preferences::load() try {
  std::ifstream in(state_folder() + "/window.json");
  const Json json = parse_json(in);
  const Preferences usual;
  return {json.at("width"),
          json.at("height"),
          json.at("show_lab"),
          json.at("open_sections"),
          json.at("recent"),
          json.value("show_timings", usual.show_timings),
          json.value("side_width", usual.side_width),
          json.value("lab_width", usual.lab_width),
          json.value("table_height", usual.table_height),
          json.value("slice_share", usual.slice_share)};
} catch (const Json::exception&) {
  return {};
}

void Preferences::save() const try {
  write_text_file(state_folder() + "/window.json", json_text({{"width", width},
                                                              {"height", height},
                                                              {"show_lab", show_lab},
                                                              {"open_sections", open_sections},
                                                              {"recent", recent},
                                                              {"show_timings", show_timings},
                                                              {"side_width", side_width},
                                                              {"lab_width", lab_width},
                                                              {"table_height", table_height},
                                                              {"slice_share", slice_share}}));
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): a read-only home is no reason to complain.
}

void Preferences::add_recent(const std::string& file) {
  constexpr size_t kRecent = 10;
  if (is_builtin(file)) return;
  const std::string path = is_path(file) ? std::filesystem::absolute(file).lexically_normal().string() : file;
  std::erase(recent, path);
  recent.insert(recent.begin(), path);
  recent.resize(std::min(recent.size(), kRecent));
}

}  // namespace inkvis::ui

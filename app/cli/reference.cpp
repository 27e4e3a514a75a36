#include "cli/reference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "scene/settings.hpp"

namespace inkvis {
namespace {

constexpr const char* kIntroduction = R"(# Reference of flags and scene keys

`inkvis reference` writes this page from the program's own tables, and a test checks that it is current.

Each setting is a flag, a key in a [scene file](scenes.md) without the dashes, and an entry of the window's Ctrl+P. A
setting without a value is turned off with `--no-`, as in `--no-outline`. A setting of a **layer** belongs to the latest
`--layer`, and one of a **surface** is a list with an entry for each of that layer's surfaces. Where no default is given,
the setting is off or is chosen from the data. The last column is the first format of scene files that has the key.
)";

/// A bar would end the cell, even within code.
std::string row(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char c : cell) line += c == '|' ? "\\|" : std::string(1, c);
    line += " |";
  }
  return line + "\n";
}

std::string code(const std::string& text) { return text.empty() ? "" : "`" + text + "`"; }

std::string row_of(const Setting& setting) {
  // A higher limit than this only keeps a number within its type.
  constexpr double kNoRealLimit = 1e9;
  const auto [low, high] = setting.range;
  std::string help = std::string(setting.help) + ".";
  if (!setting.choices.empty()) help += " It is one of `" + join(setting.choices, "`, `") + "`.";
  if (setting.range != Range{} && high < kNoRealLimit) help += fmt::format(" It runs from {} to {}.", low, high);
  const std::string_view value = setting.choices.empty() ? setting.placeholder : "NAME";
  const char* const scopes[] = {"view", "layer", "surface"};
  return row({code(std::string(trimmed(fmt::format("--{} {}", setting.name, value)))), help, code(setting.get(Scene())),
              scopes[static_cast<int>(setting.scope)], to_text(setting.version)});
}

/// One row for each flag and meaning, with all the subcommands that have it.
std::string rows_of(const std::vector<OtherFlag>& flags) {
  std::string rows;
  for (const OtherFlag& flag : flags) {
    const auto is_same = [&](const OtherFlag& other) { return other.usage == flag.usage && other.help == flag.help; };
    if (&*std::ranges::find_if(flags, is_same) != &flag) continue;
    std::vector<std::string> users;
    for (const OtherFlag& other : flags) {
      if (is_same(other)) users.push_back(other.subcommand.empty() ? "the window" : code(other.subcommand));
    }
    rows += row({code(flag.usage), flag.help + ".", join(users, ", ")});
  }
  return rows;
}

}  // namespace

std::string reference_page(const std::vector<OtherFlag>& flags) {
  const char* const titles[] = {"What is read", "The surface", "The picture"};
  std::string page = kIntroduction;
  std::optional<Setting::Group> group;
  for (const Setting& setting : settings()) {
    if (std::exchange(group, setting.group) != setting.group)
      page += fmt::format("\n## {}\n\n| setting | meaning | default | belongs to | format |\n|---|---|---|---|---|\n",
                          titles[static_cast<int>(setting.group)]);
    page += row_of(setting);
  }
  return page + "\n## Flags that a scene does not keep\n\n| flag | meaning | for |\n|---|---|---|\n" + rows_of(flags);
}

}  // namespace inkvis

#include "python/keywords.hpp"

#include <algorithm>

#include "session/wording.hpp"

namespace inkvis::python {
namespace {

std::string as_keyword(std::string_view name) {
  std::string keyword(name == "iso" ? "level" : name == "layer" ? "layers" : name);
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

std::string in_keywords(const Advice& advice) {
  const std::string step = advice_in(as_keyword, advice);
  return advice.kind == Advice::Kind::turn_on ? step + "=True" : step;
}

}  // namespace

Scene scene_from(const std::vector<std::pair<std::string, Keywords>>& files) {
  std::vector<LayerWords> layers;
  std::string view;
  for (const auto& [file, keywords] : files) {
    LayerWords& words = layers.emplace_back(LayerWords{file, keywords});
    if (keywords.contains("pair")) words.pair = parse<bool>(keywords.at("pair"));
    if (keywords.contains("channels")) words.channels = keywords.at("channels");
    if (keywords.contains("fit")) words.fit = keywords.at("fit");
    if (keywords.contains("view")) view = keywords.at("view");
  }
  Invocation invocation;
  build_scene(invocation, layers, view, "render", as_keyword);
  return std::move(invocation.scene);
}

Layer layer_from(const std::string& file, const Keywords& keywords) { return scene_from({{file, keywords}}).first(); }

std::string message_of(const std::exception& error) {
  std::string cause = with_advice(error, in_keywords);
  const auto* large = dynamic_cast<const TooLarge*>(&error);
  if (large == nullptr || large->shortage().kind == Shortage::Kind::other) return cause;
  return cause + (large->shortage().kind == Shortage::Kind::mesh ? "; try another level, or" : "; try") +
         " a part of the volume, or fewer samples of it";
}

void add_notes(const VolumeInfo& info, Notes& notes) {
  for (const Note& note : info.notes) notes.push_back(with_advice(note, in_keywords));
}

}  // namespace inkvis::python

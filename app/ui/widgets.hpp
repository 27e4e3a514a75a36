// Controls that several panels use. Text from users and files is only ever shown as text.
#pragma once

#include <string>
#include <vector>

#include "scene/scene.hpp"
#include "ui/theme.hpp"

namespace inkvis::ui {

/// Wraps.
void text(std::string_view words, ImU32 colour = kText, ImFont* font = nullptr);
inline void caption(std::string_view words, ImU32 colour = kMuted) { text(words, colour, small_font()); }

/// `align` is the share of the text's size that lies left of and above `at`.
void draw_text(ImVec2 at, ImVec2 align, ImU32 colour, std::string_view words);

/// For the last item, once the pointer has rested on it.
void tooltip(std::string_view words);
/// Once a frame: says for a while why the last value that was typed was refused.
void show_mistake();

/// Whether the left button has just been let go of on the last item, without a drag.
bool is_item_clicked_in_place();

/// For tables: moves to where `words` would end just short of the cell's arrow for sorting.
void align_right(const char* words);
/// Fills the next cell.
void number_cell(const std::string& number);
/// Marks the present row as selected, in the colour that the picture marks it with.
void highlight_row();

/// A label at the left of the next control.
void label(std::string_view words);
/// A heading that folds; `open` lists those that are unfolded.
bool section(const char* title, std::vector<std::string>& open);
bool accent_button(const char* words, ImVec2 size = {});
/// A row of buttons, of which one is on.
bool segments(const char* id, const std::vector<std::string>& names, int& chosen);
bool combo(const char* id, const std::vector<std::string>& names, int& chosen);
/// Returns true when an edit is finished.
bool text_field(const char* id, std::string& value, const char* hint = "");
/// Keeps `value` up to date while typing.
void live_text_field(const char* id, std::string& value, const char* hint = "");

/// The control for a setting, with its label and help. Returns whether it changed.
bool setting(Scene& scene, std::string_view name);
/// The same for a setting whose scope lies within that part.
bool setting(Layer& layer, std::string_view name);
bool setting(View& view, std::string_view name);

template <class Part>
void settings(Part& part, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) setting(part, name);
}

/// Sets it from text; a mistake is shown beside the pointer for a moment.
void try_set(Scene& scene, std::string_view name, const std::string& value);

/// A dark rectangle to draw a chart in, which takes the mouse.
struct Plot {
  ImVec2 low;
  ImVec2 high;
  ImDrawList& draw;

  Plot(const char* id, float height);
  /// From shares of the width and height, upward.
  ImVec2 at(double x, double y) const;
  /// The other way, limited to the plot.
  ImVec2 mouse() const;
};

}  // namespace inkvis::ui

// Controls that several panels use. Text from users and files is only ever shown as text. Each control has a name,
// which is its words unless it is given one; see controls.hpp.
#pragma once

#include <string>
#include <vector>

#include "scene/scene.hpp"
#include "ui/controls.hpp"
#include "ui/theme.hpp"

namespace inkvis::ui {

/// Wraps.
void text(std::string_view words, ImU32 colour = kText, ImFont* font = nullptr);
inline void caption(std::string_view words, ImU32 colour = kMuted) { text(words, colour, small_font()); }
/// Something that went wrong, with a button that copies it.
void problem_text(const std::string& words, ImU32 colour = kWarning);
void copy_button(const std::string& words, ImVec2 size = {});

/// `align` is the share of the text's size that lies left of and above `at`.
void draw_text(ImVec2 at, ImVec2 align, ImU32 colour, std::string_view words);
/// Cut short, with an ellipsis, to that width.
std::string fitted(const std::string& words, float room);

/// For the last item, once the pointer has rested on it.
void tooltip(std::string_view words);
/// Says under the last item why what was typed there was refused, until the next click elsewhere.
void report_mistake(const std::string& words);
/// Once a frame.
void show_mistake();

/// Whether the left button has just been let go of on the last item, without a drag.
bool is_item_clicked_in_place();

/// The row of a table's column names. Those of the columns that hold numbers are on the right.
void table_headings(bool (*has_numbers)(int column));
/// Fills the next cell.
void number_cell(const std::string& number);
/// Marks the present row as selected, in the colour that the picture marks it with.
void highlight_row();

/// Puts the next control close after the last.
void beside();
/// The width of one of so many controls that share the rest of the row.
float share_of_row(int count);
/// A label at the left of the next control.
void label(std::string_view words);

bool button(const char* words, ImVec2 size = {});
bool accent_button(const char* words, ImVec2 size = {});
/// It has the accent while it is on.
inline bool toggle_button(const char* words, bool is_on, ImVec2 size = {}) {
  return is_on ? accent_button(words, size) : button(words, size);
}
bool checkbox(const char* words, bool& is_on);
/// A row of buttons, of which one is on.
bool segments(const char* id, const std::vector<std::string>& names, int& chosen);
/// The same, as headings of what follows.
bool tabs(const std::vector<std::string>& names, int& chosen);
bool combo(const std::string& name, const std::vector<std::string>& names, int& chosen);
/// A row of a list or a menu, with `detail` at its right.
bool list_row(const std::string& words, bool is_chosen = false, const std::string& detail = "");
/// The colour is kept as a scene file would hold it, so that it gives the same picture.
bool colour_button(const std::string& name, Srgb& colour);

/// Returns true when an edit is finished.
bool text_field(const std::string& name, std::string& value, const char* hint = "");
/// Keeps `value` up to date while typing.
void live_text_field(const std::string& name, std::string& value, const char* hint = "");
bool is_in_live_field();
/// It shows `shown`, and takes the number that what is typed starts with.
bool number_field(const std::string& name, double& value, std::string shown);
bool whole_number_field(const std::string& name, int& value, int least, int most, float width);

struct SliderScale {
  Range range;
  int decimals = 0;
  /// After the number.
  std::string unit;
  bool is_logarithmic = false;
};
/// A track, and beside it the number, which can be typed. The track's name ends in " slider".
bool slider(const std::string& name, double& value, const SliderScale& scale);
/// The track alone, from 0 to 1.
bool slider_track(const std::string& name, double& share, float width);
/// For a share from 0 to 1.
bool percent_slider(const std::string& name, double& share);

/// A dark rectangle to draw a chart in, which takes the mouse.
struct Plot {
  ImVec2 low;
  ImVec2 high;
  ImDrawList& draw;

  Plot(const char* name, float height);
  /// From shares of the width and height, upward.
  ImVec2 at(double x, double y) const;
  /// The other way, limited to the plot.
  ImVec2 mouse() const;
};

}  // namespace inkvis::ui

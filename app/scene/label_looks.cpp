#include "scene/label_looks.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "inkvis/film/colour.hpp"
#include "scene/value_text.hpp"

namespace inkvis {
namespace {

/// Gives `value` to each label of a list. `values` go by the label's number.
template <class T>
void set_listed(const LabelTable& table, std::string_view list, std::type_identity_t<T> value, std::vector<T>& values) {
  if (list == "all") std::fill(values.begin() + 1, values.end(), value);
  for (const std::string_view word : table.words_in(list)) {
    for (const uint32_t number : table.numbers_for(word)) values[number] = value;
  }
}

}  // namespace

LabelLooks::LabelLooks(const LabelTable& table, const Look& look) : shown(table.highest() + 1), colours(shown.size()) {
  set_listed(table, look.shown_labels.empty() ? std::string_view("all") : look.shown_labels, 1, shown);
  set_listed(table, look.hidden_labels, 0, shown);
  for (uint32_t number = 1; number <= table.highest(); ++number) colours[number] = table[number].colour;
  for (const auto& [list, colour] : parse_label_colours(look.label_colours)) set_listed(table, list, colour, colours);
}

std::vector<std::string> unknown_labels(const LabelTable& table, const Look& look) {
  std::vector<std::string> sentences;
  const auto check = [&](std::string_view list, const char* purpose) {
    std::vector<std::string> unknown;
    for (const std::string_view word : table.words_in(list)) {
      if (word != "all" && table.numbers_for(word).empty()) unknown.push_back(quote(word));
    }
    if (!unknown.empty()) sentences.push_back(fmt::format("There is no label {} to {}.", listed(unknown), purpose));
  };
  check(look.hidden_labels, "hide");
  check(look.shown_labels, "show");
  for (const auto& [list, colour] : parse_label_colours(look.label_colours)) check(list, "colour");
  return sentences;
}

std::vector<uint32_t> LabelLooks::packed() const {
  std::vector<uint32_t> all(shown.size());
  for (size_t number = 0; number < all.size(); ++number)
    all[number] = shown[number] != 0 ? Colour{colours[number], 1}.to_bytes() : 0;
  return all;
}

bool KeptLabelLooks::follow(const std::shared_ptr<const LabelTable>& table, const Look& look) {
  const auto wanted = std::tie(look.hidden_labels, look.shown_labels, look.label_colours);
  if (table_.lock() == table && std::tie(hidden_, shown_, colours_) == wanted) return false;
  looks_ = LabelLooks(*table, look);
  table_ = table;
  std::tie(hidden_, shown_, colours_) = wanted;
  return true;
}

std::vector<std::pair<std::string_view, Srgb>> parse_label_colours(std::string_view text) {
  std::vector<std::pair<std::string_view, Srgb>> entries;
  for (std::string_view rest = text; rest.find_first_not_of(", ") != std::string_view::npos;) {
    const std::string_view entry = rest.substr(0, rest.find(',', rest.find('=')));
    const size_t sign = entry.rfind('=');
    if (sign == std::string_view::npos)
      throw UsageError(quote(entry) + " is not a label with a colour, such as 5=#a04030");
    entries.emplace_back(trimmed(entry.substr(0, sign)), parse<Srgb>(trimmed(entry.substr(sign + 1))));
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
  }
  return entries;
}

void set_shown_labels(Look& look, const LabelTable& table, const std::vector<uint8_t>& shown, OtherLabels others) {
  std::vector<std::string> to_hide, to_show;
  for (uint32_t number = 1; number <= table.highest(); ++number)
    (shown[number] != 0 ? to_show : to_hide).push_back(to_text(table[number].id));
  const bool listed_shown = !is_one_of(look.shown_labels, {"", "all"}) || look.hidden_labels == "all";
  const bool lists_shown = others == OtherLabels::none_exist ? to_show.size() < to_hide.size()
                                                             : others == OtherLabels::hidden || listed_shown;
  std::vector<std::string>& words = lists_shown ? to_show : to_hide;
  if (others == OtherLabels::unchanged) {
    for (const std::string_view word : table.words_in(lists_shown ? look.shown_labels : look.hidden_labels)) {
      if (table.numbers_for(word).empty()) words.emplace_back(word);
    }
  }
  look.shown_labels = lists_shown ? join(words, ",") : "";
  look.hidden_labels = !lists_shown ? join(words, ",") : words.empty() ? "all" : "";
}

void set_label_colour(Look& look, LabelId id, Srgb colour) {
  std::vector<std::string> entries;
  for (const auto& [word, other] : parse_label_colours(look.label_colours)) {
    if (word != to_text(id)) entries.push_back(fmt::format("{}={}", word, to_text(other)));
  }
  entries.push_back(to_text(id) + "=" + to_text(colour));
  look.label_colours = join(entries, ",");
}

}  // namespace inkvis

// Samples without a header. Their size and type come from options, or from a name like foot_256x256x128_uint8.raw.
#include "volume/formats.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/paths.hpp"
#include "volume/packed.hpp"

namespace inkvis::io {
namespace {

template <class... Parts>
[[noreturn]] void ask(const Advice& advice, fmt::format_string<Parts...> cause, Parts&&... parts) {
  throw NeedsRawLayout(fmt::format(cause, std::forward<Parts>(parts)...), {advice});
}

/// The first three numbers that are joined by x.
std::optional<Extent> extent_in_name(std::string_view name) {
  std::string spaced(name);
  std::replace_if(spaced.begin(), spaced.end(), [](char c) { return !is_digit(c) && c != 'x'; }, ' ');
  for (const std::string_view run : words_of(spaced)) {
    const auto sizes = words_of(run, "x");
    if (sizes.size() < 3) continue;
    return checked_extent(count_of(sizes[0], "the name"), count_of(sizes[1], "the name"),
                          count_of(sizes[2], "the name"));
  }
  return std::nullopt;
}

struct NamedType {
  std::optional<Stored> type;
  bool big_endian = false;
};

NamedType type_in(std::string_view name) {
  NamedType found;
  std::string_view previous;
  bool spelled_out = false, has_sized_type = false;
  for (const std::string_view word : words_of(name, "_-. ,()[]")) {
    spelled_out |= word == "bigendian" || (previous == "big" && word == "endian");
    const bool has_order =
        word.size() > 2 && (word.ends_with("be") || word.ends_with("le")) && is_digit(word.end()[-3]);
    const std::string_view bare = has_order ? word.substr(0, word.size() - 2) : word;
    // "half" is more often an ordinary word, and so is "short" or "double" beside a name such as uint16.
    const bool is_ordinary = word == "half" || (has_sized_type && !is_digit(bare.back()));
    if (const auto type = stored_named(fmt::format("{}{}", previous == "unsigned" ? previous : "", bare));
        type && !is_ordinary) {
      found = {type, (has_order && word.ends_with("be")) || is_one_of(previous, {"be", "msb"})};
      has_sized_type = is_digit(bare.back());
    } else if (found.type && (is_one_of(word, {"be", "msb"}) || (word == "big" && stored_named(previous)))) {
      found.big_endian = true;
    }
    previous = word;
  }
  found.big_endian |= spelled_out;
  return found;
}

[[noreturn]] void ask_for_extent(const std::string& path) {
  Advice advice{Advice::Kind::give, {LoadOption::dims, LoadOption::type}};
  for (const char* extension : {".mhd", ".nhdr"}) {
    if (const auto header = companion(path, extension)) {
      advice.before = fmt::format("open {}, or", quote(file_name(*header)));
      ask(advice, "it has no header of its own");
    }
  }
  advice.before = "if it holds raw samples,";
  advice.after = ", or name it like scan_256x256x128_uint16.raw";
  ask(advice, "its format is not one that inkvis knows");
}

[[noreturn]] void ask_for_type(const std::string& given) {
  Advice advice = Advice::give(LoadOption::type);
  for (const char* name :
       {"uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float16", "float32", "float64"})
    advice.choices.push_back({name});
  ask(advice, "{} is no type", quote(given));
}

/// What types would fill `bytes`.
std::vector<std::string> fitting_types(uint64_t bytes, uint64_t samples) {
  switch (bytes % samples == 0 ? bytes / samples : 0) {
    case 1: return {"uint8", "int8"};
    case 2: return {"uint16", "int16"};
    case 4: return {"float32", "uint32", "int32"};
    case 8: return {"float64"};
    default: return {};
  }
}

}  // namespace

RowSource open_raw(const Request& request) {
  const LoadOptions& options = request.options;
  const std::string name = lowered(file_name(request.path));
  const auto extent = options.dims ? options.dims : extent_in_name(name);
  if (!extent) ask_for_extent(request.path);
  if (std::min({extent->x, extent->y, extent->z}) < 1)
    ask({Advice::Kind::give_positive, {LoadOption::dims}}, "{} is no size", describe(*extent));
  const uint64_t samples = sample_count(checked_extent(extent->x, extent->y, extent->z));

  const NamedType named = type_in(name);
  auto type = options.type.empty() ? named.type : stored_named(options.type);
  if (!type && !options.type.empty()) ask_for_type(options.type);

  RowSource source;
  const uint64_t size = open_headerless(request.path)->measure();
  const uint64_t held = size - std::min(size, options.offset);
  if (!type) {
    if (held != samples) {
      ask({.kind = Advice::Kind::give, .options = {LoadOption::type}, .fitting = fitting_types(held, samples)},
          "the type of its samples is unknown");
    }
    type = Stored::uint8;
    source.note_with(Advice::offer(LoadOption::type, "sets it"), "No type is given, so uint8 is assumed.");
  }
  const uint64_t needed = product({samples, size_of(*type)});
  if (held < needed || (held > needed && options.offset == 0)) {
    ask({.kind = Advice::Kind::check,
         .options = {LoadOption::dims, LoadOption::offset, LoadOption::type},
         .fitting = fitting_types(held, samples)},
        "{} samples of {} take {} bytes, but it holds {}{}", describe(*extent), name_of(*type), needed, held,
        held < needed ? ", so it is truncated or has another layout" : "");
  }
  if (held > needed) source.note("The last {} bytes of the file are not used.", held - needed);

  source.type = *type;
  source.has_spacing = false;
  attach_packed(source,
                {[path = request.path] { return open_headerless(path); }, grid_axes(*extent), options.offset,
                 options.big_endian || named.big_endian},
                request);
  return source;
}

}  // namespace inkvis::io
